// Corner by corner, how the subject differs from the reference: in words, and as a table.

const NAMED_CORNERS = 3;
// Smaller differences are within what ticks 0.02 s apart can show, and are not put into words.
const LEAST = { lostS: 0.005, brakingM: 3, speedKmh: 1 };

function cornerDifferences({ track, subject, reference }) {
  return track.corners.map((corner, index) => {
    const pair = (key) => [subject, reference].map((trace) => trace.passages[key][index]);
    const [brakes, referenceBrakes] = pair("braking_m").map((each) => each !== null);
    const apexesKmh = pair("apex_kmh");
    return {
      corner,
      apexesKmh,
      // Braking may begin in the stretch of the corner before.
      viewM: [Math.min(corner.from_m, ...known(pair("braking_m"))), corner.to_m],
      lostS: minus(...pair("time_s")),
      laterM: minus(...pair("braking_m")),
      apexKmh: minus(...apexesKmh),
      exitKmh: minus(...pair("exit_kmh")),
      slowsAlone: brakes && !referenceBrakes && apexesKmh[1] !== null,
      launchesAlone: index === 0 && subject.standing && !reference.standing,
    };
  });
}

function inWords({ lostS, laterM, apexKmh, exitKmh, slowsAlone, launchesAlone }) {
  const amount = (value, least, unit, less, more) =>
    Math.abs(value) >= least && `${measure(Math.abs(value), 0, unit)} ${value < 0 ? less : more}`;
  const braking = amount(laterM, LEAST.brakingM, "m", "earlier", "later");
  const [apex, exit] = [apexKmh, exitKmh].map((value) =>
    amount(value, LEAST.speedKmh, "km/h", "slower", "faster"),
  );
  const phrases = [
    launchesAlone && "starts from rest",
    slowsAlone && "brakes where the other does not",
    braking && `brakes ${braking}`,
    apex && `${apex} at the apex`,
    exit && exitKmh < apexKmh - LEAST.speedKmh && `${exit} at the exit`,
    lostS !== null && measure(lostS, 2, "s"),
  ];
  return phrases.filter(Boolean).join(", ");
}

function verdictOf({ subject, reference }, named) {
  if (subject === reference) return "Give the report another lap or a driver to compare with.";
  if (subject.ceiling || reference.ceiling) {
    return "A practised Plan's speed is only a ceiling. To compare corners, report on laps " +
      "from 'ghostlap race -o'.";
  }
  if (!subject.driven || !reference.driven) return "A Plan has no clock, so only speeds compare.";
  const gapS = minus(subject.lap_time_s, reference.lap_time_s);
  const opening = named ? "" : "No corner costs time. ";
  if (gapS === null) return `${opening}Only the corners that both laps reached are compared.`;
  const way = gapS < 0 ? "faster" : "slower";
  return `${opening}Over the lap: ${measure(Math.abs(gapS), 3, "s")} ${way} than ${reference.name}.`;
}

function showLosses(section, comparison) {
  const differences = cornerDifferences(comparison);
  const timed = comparison.subject.driven && comparison.reference.driven;
  const size = (each) => (timed ? each.lostS : Math.abs(each.apexKmh));
  const worst = differences
    .filter((each) => size(each) >= (timed ? LEAST.lostS : LEAST.speedKmh))
    .sort((one, other) => size(other) - size(one))
    .slice(0, NAMED_CORNERS);
  const zoomButton = (viewM, text) => {
    const button = make("button", "link", text);
    button.title = "Zoom to this corner";
    button.onclick = () => {
      comparison.zoom(viewM);
      section.querySelector(".map-card").scrollIntoView({ block: "nearest" });
    };
    return button;
  };

  const card = section.querySelector(".losses");
  card.querySelector("h3").textContent = `Corners that ${timed ? "cost" : "differ"} most`;
  card.querySelector(".note").textContent = verdictOf(comparison, worst.length);
  const sentences = worst.map((each) =>
    make("li", "", zoomButton(each.viewM, `Turn ${each.corner.number}`), `: ${inWords(each)}`),
  );
  card.querySelector("ol").replaceChildren(...sentences);

  const rows = differences.map(({ corner, viewM, apexesKmh, laterM, lostS }) => {
    const cells = [
      zoomButton(viewM, `${corner.number}, ${corner.turn_rad > 0 ? "left" : "right"}`),
      ...apexesKmh.map((each) => written(each, 0)),
      written(laterM, 0, true),
      written(lostS, 2, true),
    ];
    return make("tr", "", ...cells.map((cell) => make("td", "", cell)));
  });
  section.querySelector(".corners tbody").replaceChildren(...rows);
}
