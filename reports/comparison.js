// What the reader has chosen on one track. The views draw from this, and change nothing else.
// A place is an index, perhaps with a fraction, into arrays that are evenly spaced round the lap.

class Comparison extends EventTarget {
  constructor(track) {
    super();
    this.track = track;
    this.lastPlace = track.road.x_m.length - 1;
    this.spacingM = track.length_m / this.lastPlace;
    const shown = track.shown.map((index) => track.traces[index]);
    this.colours = new Map(shown.map((trace, index) => [trace, COLOURS[index]]));
    this.reference = shown[0];
    this.subject = shown[1] ?? shown[0];
    this.rangeM = null;
  }

  // The subject and the reference come first.
  get shown() {
    return [...new Set([this.subject, this.reference, ...this.colours.keys()])];
  }

  on(name, listener) {
    this.addEventListener(name, (event) => listener(event.detail));
  }

  announce(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }

  // Choosing the other role's trace swaps the two. Otherwise the new one takes the old one's place.
  choose(role, trace) {
    const other = role === "subject" ? "reference" : "subject";
    const old = this[role];
    if (trace === this[other]) this[other] = old;
    if (!this.colours.has(trace)) {
      this.colours.set(trace, this.colours.get(old));
      this.colours.delete(old);
    }
    this[role] = trace;
    this.announce("change");
  }

  toggle(trace) {
    if (!this.colours.delete(trace)) {
      const used = [...this.colours.values()];
      const free = COLOURS.find((colour) => !used.includes(colour));
      this.colours.set(trace, free ?? COLOURS[used.length % COLOURS.length]);
    }
    this.announce("change");
  }

  zoom(rangeM) {
    this.rangeM = rangeM;
    this.announce("change");
  }

  // Marks one place in every view. In a replay, `ghosts` maps each lap to a place of its own.
  point(place, ghosts = new Map(this.shown.map((trace) => [trace, place]))) {
    this.announce("point", { place, ghosts });
  }

  placeOf(distanceM) {
    return clamp(Math.round(distanceM / this.spacingM), 0, this.lastPlace);
  }

  get placesInView() {
    const [fromM, toM] = this.rangeM ?? [0, this.track.length_m];
    return [this.placeOf(fromM), this.placeOf(toM)];
  }

  value(trace, channel, place) {
    if (channel !== "gap_s") return trace[channel][place];
    return minus(trace.time_s[place], this.reference.time_s[place]);
  }

  values(trace, channel) {
    return trace.time_s.map((_, place) => this.value(trace, channel, place));
  }

  // Of all that is shown. A ceiling is far above any real speed on the straights, so it is cut off.
  get speedRangeKmh() {
    const ceilingKmh = 300;
    const speeds = (traces) => traces.flatMap((trace) => known(trace.speed_kmh));
    const real = speeds(this.shown.filter((trace) => !trace.ceiling));
    const lowest = speeds(this.shown).reduce((low, each) => Math.min(low, each), ceilingKmh - 1);
    const highest = real.length ? real.reduce((high, each) => Math.max(high, each)) : ceilingKmh;
    return [lowest, Math.max(highest, lowest + 1)];
  }
}
