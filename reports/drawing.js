// What every chart shares. Names reach the page only as text nodes, or escaped by Python.

const INK = "#1f2933";
const MUTED = "#616e7c";
const GRID = "#e8ecf0";
const AXIS_STYLE = { gridcolor: GRID, zerolinecolor: "#b8c2cc", automargin: true };

function plot(element, data, layout) {
  const template = {
    layout: {
      font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: MUTED },
      margin: { l: 10, r: 10, t: 10, b: 10 },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      hovermode: "closest",
      // On a touch screen, dragging must scroll the page.
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
      xaxis: AXIS_STYLE,
      yaxis: AXIS_STYLE,
    },
  };
  const config = { displayModeBar: false, showTips: false, doubleClick: "reset" };
  const size = { width: element.clientWidth, height: element.clientHeight };
  return Plotly.react(element, data, { template, ...size, ...layout }, config);
}

// A plot's axes convert between values (c) and pixels (p), which start at their `_offset`.
function axesOf(element) {
  return [element._fullLayout.xaxis, element._fullLayout.yaxis];
}

function toPixels(axis, value) {
  return axis._offset + axis.c2p(value);
}

function pointedAt(element, event) {
  const [xAxis, yAxis] = axesOf(element);
  const box = element.getBoundingClientRect();
  return [
    xAxis.p2c(event.clientX - box.left - xAxis._offset),
    yAxis.p2c(event.clientY - box.top - yAxis._offset),
  ];
}

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function paintKey(key, colour, trace) {
  key.style.borderTop = `3px ${trace.driven ? "solid" : "dotted"} ${colour}`;
  return key;
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

function known(values) {
  return values.filter((value) => value !== null);
}

function minus(value, other) {
  return value === null || other === null ? null : value - other;
}

function written(value, decimals, signed = false) {
  if (value === null) return "-";
  const digits = Math.abs(value).toFixed(decimals);
  if (Number(digits) === 0) return digits;
  return (value < 0 ? "−" : signed ? "+" : "") + digits;
}

// With a space that does not break.
function measure(value, decimals, unit) {
  return `${written(value, decimals)}\u00a0${unit}`;
}
