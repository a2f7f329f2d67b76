// The charts against distance. They share one range and one cursor.

const READINGS = {
  speed_kmh: (value) => written(value, 0),
  gap_s: (value) => written(value, 2, true),
  pedals: (value) => (value === null ? "-" : `${written(100 * value, 0)}%`),
  offset_m: (value) => written(value, 1),
};
const NUMBER_WIDTH_PX = 18;
const SIDES_PX = { l: 46, r: 6 };

class Strips {
  constructor(card, comparison) {
    this.card = card;
    this.comparison = comparison;
    this.strips = [...card.querySelectorAll(".strip")].map((box) => ({
      box,
      channel: box.dataset.channel,
      element: box.querySelector(".plot"),
    }));
    comparison.on("change", () => this.draw());
    comparison.on("point", ({ place }) => this.mark(Math.round(place)));
    card.querySelector(".whole-lap").onclick = () => comparison.zoom(null);
    for (const { element } of this.strips) {
      for (const name of ["pointermove", "pointerdown"]) {
        element.addEventListener(name, (event) =>
          comparison.point(comparison.placeOf(pointedAt(element, event)[0])),
        );
      }
    }
  }

  draw() {
    const { shown, colours, rangeM } = this.comparison;
    for (const strip of this.strips) {
      strip.traces = shown.filter(
        (trace) => known(this.comparison.values(trace, strip.channel)).length,
      );
      strip.box.hidden = strip.traces.length < (strip.channel === "gap_s" ? 2 : 1);
      strip.box.querySelector(".cursor").hidden = true;
      strip.box.querySelector(".readout").replaceChildren();
    }
    const legend = shown.map((trace) =>
      make("span", "", paintKey(make("i", "key"), colours.get(trace), trace), trace.name),
    );
    // The two menus already are the legend of a pair.
    this.card.querySelector(".legend").replaceChildren(...(shown.length > 2 ? legend : []));
    this.card.querySelector(".whole-lap").style.visibility = rangeM ? "visible" : "hidden";
    this.card.querySelector(".place").textContent = "Point to read values. Drag to zoom.";
    this.visible = this.strips.filter((strip) => !strip.box.hidden);
    for (const strip of this.visible) this.drawStrip(strip);
  }

  drawStrip(strip) {
    const { comparison } = this;
    const { track, rangeM, spacingM, colours } = comparison;
    const [first, last] = comparison.placesInView;
    // Only the part in view is given, so that the vertical axis fits it.
    const steps = { x0: first * spacingM, dx: spacingM, mode: "lines" };
    const inView = (values) => ({ ...steps, y: values.slice(first, last + 1) });
    const width = strip.channel === "pedals" ? 1.1 : 1.6;
    const data = strip.traces.toReversed().map((trace) => ({
      ...inView(comparison.values(trace, strip.channel)),
      line: { color: colours.get(trace), width, dash: trace.driven ? "solid" : "2px,2px" },
    }));
    const yaxis = { fixedrange: true, automargin: false, nticks: 6, ticklabeloverflow: "allow" };
    if (strip.channel === "pedals") {
      Object.assign(yaxis, { range: [-1.1, 1.1], tickvals: [-1, 0, 1], tickformat: ".0%" });
    } else if (strip.channel === "offset_m") {
      const edge = (side) => inView(track.road.half_width_m.map((m) => side * m));
      const line = { color: "#9aa5b1", width: 1 };
      data.unshift(...[1, -1].map((side) => ({ ...edge(side), line })));
    } else if (strip.channel === "speed_kmh" && strip.traces.some((trace) => trace.ceiling)) {
      yaxis.range = [0, 1.15 * comparison.speedRangeKmh[1]];
    }
    const [top, bottom] = [this.visible[0], this.visible.at(-1)].map((each) => each === strip);
    const range = rangeM ? [...rangeM] : [0, track.length_m];
    const isNew = !strip.element.on;
    const bare = { showgrid: false, zeroline: false, automargin: false };
    plot(strip.element, data, {
      xaxis: { ...bare, range, showticklabels: bottom, ticksuffix: " m" },
      yaxis,
      margin: { ...SIDES_PX, t: top ? 16 : 4, b: bottom ? 20 : 4 },
      shapes: track.corners.map(shadeOf),
      annotations: top ? this.numbers(range, strip.element.clientWidth) : [],
      showlegend: false,
      hovermode: false,
    });
    if (isNew) strip.element.on("plotly_relayout", (changes) => this.follow(changes));
  }

  // Anything but a drag is a double click, which shows the whole lap again.
  follow(changes) {
    const { track, spacingM } = this.comparison;
    const rangeM = [0, 1].map((end) => clamp(changes[`xaxis.range[${end}]`], 0, track.length_m));
    const spanM = rangeM[1] - rangeM[0];
    this.comparison.zoom(spanM >= spacingM && spanM < track.length_m ? rangeM : null);
  }

  // The corners' numbers, without those that there is no room for.
  numbers([fromM, toM], widthPx) {
    let freeFromM = fromM;
    return this.comparison.track.corners.flatMap(({ number, middle_m }) => {
      if (middle_m < freeFromM || middle_m > toM) return [];
      freeFromM = middle_m + (NUMBER_WIDTH_PX * (toM - fromM)) / (widthPx - SIDES_PX.l - SIDES_PX.r);
      const text = String(number);
      return { x: middle_m, y: 1, yref: "paper", yanchor: "bottom", text, showarrow: false };
    });
  }

  mark(place) {
    const { comparison } = this;
    const distanceM = place * comparison.spacingM;
    const corner = comparison.track.corners.find(
      ({ start_m, end_m }) => start_m <= distanceM && distanceM <= end_m,
    );
    const where = `${written(distanceM, 0)} m${corner ? `, turn ${corner.number}` : ""}`;
    this.card.querySelector(".place").replaceChildren(make("b", "", where));
    const [first, last] = comparison.placesInView;
    for (const { box, channel, element, traces } of this.visible) {
      const cursor = box.querySelector(".cursor");
      cursor.hidden = place < first || place > last;
      cursor.style.left = `${toPixels(axesOf(element)[0], distanceM)}px`;
      const readings = traces
        .filter((trace) => channel !== "gap_s" || trace !== comparison.reference)
        .map((trace) => {
          const reading = make("b", "", READINGS[channel](comparison.value(trace, channel, place)));
          reading.style.color = comparison.colours.get(trace);
          return reading;
        });
      box.querySelector(".readout").replaceChildren(...readings);
    }
  }
}

function shadeOf({ start_m, end_m }) {
  const area = { type: "rect", x0: start_m, x1: end_m, yref: "paper", y0: 0, y1: 1 };
  return { ...area, layer: "below", fillcolor: "rgba(31, 41, 51, 0.05)", line: { width: 0 } };
}
