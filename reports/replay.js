// The laps that are shown, driven against each other on one clock.

class Replay {
  constructor(bar, comparison) {
    this.bar = bar;
    this.comparison = comparison;
    this.button = bar.querySelector(".play");
    this.slider = bar.querySelector("input");
    this.frame = null;
    this.button.onclick = () => (this.frame === null ? this.play() : this.pause());
    this.slider.oninput = () => this.show(this.slider.valueAsNumber);
    comparison.on("change", () => this.prepare());
  }

  prepare() {
    this.laps = this.comparison.shown.filter((trace) => known(trace.time_s).length);
    this.bar.hidden = !this.laps.length;
    this.endS = Math.max(0, ...this.laps.map((lap) => known(lap.time_s).at(-1)));
    this.slider.max = Math.ceil(this.endS);
    this.pause();
    this.setClock(this.slider.valueAsNumber);
  }

  play() {
    const pace = this.bar.querySelector("select");
    let lastMs;
    const step = (nowMs) => {
      this.show(this.timeS + (pace.value * (nowMs - (lastMs ?? nowMs))) / 1000);
      lastMs = nowMs;
      if (this.timeS < this.endS) this.frame = requestAnimationFrame(step);
      else this.pause();
    };
    if (this.timeS >= this.endS) this.setClock(0);
    this.button.textContent = "Pause";
    this.frame = requestAnimationFrame(step);
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    this.button.textContent = "Replay";
  }

  setClock(timeS) {
    this.timeS = this.slider.value = Math.min(timeS, this.endS);
    this.bar.querySelector("output").textContent = `${written(this.timeS, 1)} s`;
  }

  show(timeS) {
    this.setClock(timeS);
    const ghosts = new Map(this.laps.map((lap) => [lap, placeAt(lap, this.timeS)]));
    this.comparison.point(ghosts.get(this.laps[0]), ghosts);
  }
}

// A ghost waits at the ends of the part that its lap covers.
function placeAt({ time_s }, timeS) {
  const next = time_s.findIndex((each) => each !== null && each > timeS);
  if (next < 0) return time_s.findLastIndex((each) => each !== null);
  const beforeS = time_s[next - 1] ?? null;
  return beforeS === null ? next : next - (time_s[next] - timeS) / (time_s[next] - beforeS);
}
