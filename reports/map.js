// The track from above, with the subject's line coloured by speed.

// Samples of the viridis scale, which stays in order in grey and for colour-blind readers.
const SPEED_COLOURS = [
  "#440154", "#481a6c", "#472f7d", "#414487", "#39568c", "#31688e", "#2a788e", "#23888e",
  "#1f988b", "#22a884", "#35b779", "#54c568", "#7ad151", "#a5db36", "#d2e21b", "#fde725",
];
const TARMAC = "#dde2e7";
const MAP_MARGIN_PX = 28;
const LABEL_GAP_PX = 16;

class TrackMap {
  constructor(card, comparison) {
    this.card = card;
    this.comparison = comparison;
    this.road = comparison.track.road;
    this.element = card.querySelector(".plot");
    this.dots = make("div", "dots");
    this.element.after(this.dots);
    const gradient = `linear-gradient(to right, ${SPEED_COLOURS})`;
    card.querySelector(".scale i").style.background = gradient;
    comparison.on("change", () => this.draw());
    comparison.on("point", ({ ghosts }) => this.mark(ghosts));
    for (const name of ["pointermove", "pointerdown"]) {
      this.element.addEventListener(name, (event) => comparison.point(this.nearest(event)));
    }
  }

  spot(place, offsetM) {
    const { x_m, y_m, left_x, left_y } = this.road;
    return [x_m[place] + left_x[place] * offsetM, y_m[place] + left_y[place] * offsetM];
  }

  lineOf(offsetsM) {
    return offsetsM.map((offsetM, place) => (offsetM === null ? null : this.spot(place, offsetM)));
  }

  nearest(event) {
    const [x, y] = pointedAt(this.element, event);
    const [first, last] = this.comparison.placesInView;
    const away = (place) => Math.hypot(this.road.x_m[place] - x, this.road.y_m[place] - y);
    let best = first;
    for (let place = first; place <= last; place++) if (away(place) < away(best)) best = place;
    return best;
  }

  draw() {
    const { subject, shown, colours, rangeM, speedRangeKmh } = this.comparison;
    const { ranges, pixelsPerM } = this.view();
    const widthPx = 2 * pixelsPerM * Math.max(...this.road.half_width_m);
    const edges = [1, -1].map((side) => this.lineOf(this.road.half_width_m.map((m) => side * m)));
    // From afar the road is drawn wider than it is, to be seen, and the lines lie on each other.
    const outline = path([...edges[0], ...edges[1].reverse()], TARMAC, Math.max(11 - widthPx, 1));
    const others = (rangeM ? shown.slice(1) : []).map((trace) =>
      path(this.lineOf(trace.offset_m), colours.get(trace), 1.5),
    );
    const data = [
      { ...outline, fill: "toself", fillcolor: TARMAC },
      path([1, -1].map((side) => this.spot(0, (side * (widthPx / 2 + 7)) / pixelsPerM)), INK, 3),
      ...this.speedPaths(subject, speedRangeKmh),
      ...others,
    ];
    const [xaxis, yaxis] = ranges.map((range) => ({ range, visible: false, fixedrange: true }));
    plot(this.element, data, {
      xaxis,
      yaxis,
      margin: { l: 0, r: 0, t: 0, b: 0 },
      annotations: this.labels(pixelsPerM, widthPx),
      showlegend: false,
      hovermode: false,
      dragmode: false,
    });
    this.card.querySelector(".map-title").textContent = subject.name;
    this.card.querySelector(".slowest").textContent = written(speedRangeKmh[0], 0);
    this.card.querySelector(".fastest").textContent = `${written(speedRangeKmh[1], 0)} km/h`;
    this.dots.replaceChildren();
  }

  // Ranges that hold the part in view, at the same scale both ways.
  view() {
    const [first, last] = this.comparison.placesInView;
    const sizesPx = [this.element.clientWidth, this.element.clientHeight];
    const roomM = Math.max(...this.road.half_width_m);
    const extents = [this.road.x_m, this.road.y_m].map((values) => {
      const part = values.slice(first, last + 1);
      return [Math.min(...part) - roomM, Math.max(...part) + roomM];
    });
    const pixelsPerM = Math.min(
      ...extents.map(([low, high], way) => (sizesPx[way] - 2 * MAP_MARGIN_PX) / (high - low)),
    );
    const ranges = extents.map(([low, high], way) =>
      [-1, 1].map((side) => (low + high + (side * sizesPx[way]) / pixelsPerM) / 2),
    );
    return { ranges, pixelsPerM };
  }

  // A plotly line has one colour, so there is a broken line for each band of speed.
  speedPaths(trace, [lowKmh, highKmh]) {
    const line = this.lineOf(trace.offset_m);
    const bands = SPEED_COLOURS.map(() => []);
    for (let place = 1; place < line.length; place++) {
      const share = ((trace.speed_kmh[place] ?? highKmh) - lowKmh) / (highKmh - lowKmh);
      const band = bands[clamp(Math.floor(share * bands.length), 0, bands.length - 1)];
      // Starting a step early leaves no seam between two bands.
      if (band.at(-1) !== line[place - 1]) band.push(null, line[place - 2], line[place - 1]);
      band.push(line[place]);
    }
    return bands.map((points, band) => path(points, SPEED_COLOURS[band], 5));
  }

  // A number goes outside its corner, or inside if that is clearer of the road and other numbers.
  labels(pixelsPerM, widthPx) {
    const gapM = (widthPx / 2 + LABEL_GAP_PX) / pixelsPerM;
    const taken = this.road.x_m.map((_, place) => [...this.spot(place, 0), 0]);
    const roomM = ([x, y]) =>
      Math.min(...taken.map(([atX, atY, sizeM]) => Math.hypot(atX - x, atY - y) - sizeM));
    const label = (text, place, side) => {
      const [outside, inside] = [side, -side].map((each) => this.spot(place, each * gapM));
      const [x, y] = roomM(inside) > roomM(outside) + gapM / 6 ? inside : outside;
      const clear = roomM([x, y]) * pixelsPerM > LABEL_GAP_PX / 3;
      if (clear) taken.push([x, y, LABEL_GAP_PX / 2 / pixelsPerM]);
      return { x, y, text, visible: clear, showarrow: false, font: { size: 12, color: INK } };
    };
    const { left_x, left_y } = this.road;
    const textangle = (Math.atan2(left_x[0], left_y[0]) * 180) / Math.PI;
    return [
      { ...label("→", 0, 1), textangle },
      ...this.comparison.track.corners.map(({ number, middle_m, turn_rad }) =>
        label(String(number), this.comparison.placeOf(middle_m), -Math.sign(turn_rad)),
      ),
    ];
  }

  mark(ghosts) {
    const axes = axesOf(this.element);
    const dots = [...ghosts].map(([trace, place]) => {
      const [before, after] = [Math.floor(place), Math.ceil(place)].map((each) =>
        this.spot(each, trace.offset_m[each] ?? 0),
      );
      const [left, top] = axes.map((axis, way) =>
        toPixels(axis, before[way] + (after[way] - before[way]) * (place % 1)),
      );
      const dot = make("i", "dot");
      const background = this.comparison.colours.get(trace);
      Object.assign(dot.style, { left: `${left}px`, top: `${top}px`, background });
      return dot;
    });
    this.dots.replaceChildren(...dots.reverse());
  }
}

function path(points, color, width) {
  const [x, y] = [0, 1].map((way) => points.map((point) => point?.[way] ?? null));
  return { x, y, mode: "lines", line: { color, width, simplify: false } };
}
