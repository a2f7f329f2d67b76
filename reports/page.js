// Starts each part of the page when it comes near the screen, and redraws it when its width changes.

function dataIn(element) {
  return JSON.parse(element.querySelector(":scope > script").textContent);
}

function connectChoices(section, comparison) {
  const { traces } = comparison.track;
  const menus = ["subject", "reference"].map((role) => [role, section.querySelector(`.${role}`)]);
  const boxes = [...section.querySelectorAll(".laps input")];
  for (const [role, menu] of menus) {
    menu.onchange = () => comparison.choose(role, traces[menu.value]);
  }
  boxes.forEach((box, index) => (box.onchange = () => comparison.toggle(traces[index])));
  comparison.on("change", () => {
    const paint = (key, trace) => paintKey(key, comparison.colours.get(trace) ?? "#0000", trace);
    for (const [role, menu] of menus) {
      menu.value = traces.indexOf(comparison[role]);
      paint(menu.previousElementSibling, comparison[role]);
    }
    traces.forEach((trace, index) => {
      boxes[index].checked = comparison.colours.has(trace);
      boxes[index].disabled = trace === comparison.subject || trace === comparison.reference;
      paint(boxes[index].nextElementSibling, trace);
    });
  });
}

function startTrack(section) {
  const comparison = new Comparison(dataIn(section));
  connectChoices(section, comparison);
  // Text comes first, since the plots take the room that it leaves.
  comparison.on("change", () => showLosses(section, comparison));
  new Replay(section.querySelector(".replay"), comparison);
  new Strips(section.querySelector(".strips"), comparison);
  new TrackMap(section.querySelector(".map-card"), comparison);
  return () => comparison.announce("change");
}

function startChart(figure) {
  const { data, layout } = dataIn(figure);
  return () => plot(figure.querySelector(".plot"), data, layout);
}

function startWhenNear(element, start) {
  const watcher = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      const draw = start(element);
      let drawnPx = 0;
      const fit = () => {
        if (element.clientWidth !== drawnPx) draw();
        drawnPx = element.clientWidth;
      };
      fit();
      addEventListener("resize", fit);
    },
    { rootMargin: "1000px" },
  );
  watcher.observe(element);
}

for (const section of document.querySelectorAll(".track")) startWhenNear(section, startTrack);
for (const figure of document.querySelectorAll("figure")) startWhenNear(figure, startChart);
