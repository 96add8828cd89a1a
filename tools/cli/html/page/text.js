// Figures and names as the library's table shows them. Data enters the page as text nodes alone.

const TIME = {symbols: ["ns", "us", "ms", "s"], step: 1000};
const UNITS = new Map([
  ["ns", {...TIME, size: 1}],
  ["us", {...TIME, size: 1e3}],
  ["ms", {...TIME, size: 1e6}],
  ["seconds", {...TIME, size: 1e9}],
  ["bytes", {symbols: ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"], step: 1024, size: 1}],
]);
const NOT_FINITE = new Map([["NaN", NaN], ["+Inf", Infinity], ["-Inf", -Infinity]]);
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;
const SHORT_ESCAPES = {"\t": "\\t", "\n": "\\n", "\r": "\\r"};

function visible(text) {
  return text.replace(CONTROLS, control =>
    SHORT_ESCAPES[control] ?? "\\u" + control.charCodeAt(0).toString(16).padStart(4, "0"));
}

// A number, or a BigInt where a whole one would lose digits. Null is undefined, and undefined is
// absent.
function exact(object, member) {
  const text = object[member + "_exact"];
  if (text === undefined || text.includes("."))
    return object[member];
  return NOT_FINITE.get(text) ?? BigInt(text);
}

// Every digit, even of a fraction that no number holds.
function digitsOf(object, member) {
  const text = object[member + "_exact"];
  return text?.includes(".") ? text : String(exact(object, member));
}

function rounded(value, digits) {
  return String(Math.abs(value) >= 10 ** digits ? Math.round(value) : +value.toPrecision(digits));
}

function figure(value, unitName, digits = 6) {
  const unit = UNITS.get(unitName);
  if (value === undefined)
    return "";
  if (value === null)
    return "-";
  if (!unit || !Number.isFinite(Number(value) * unit.size))
    return typeof value === "bigint" ? String(value) : rounded(value, digits);

  let scaled = Number(value) * unit.size, symbol = 0;
  for (; symbol + 1 < unit.symbols.length && Math.round(Math.abs(scaled)) >= unit.step; symbol++)
    scaled /= unit.step;
  return `${rounded(scaled, 3)} ${unit.symbols[symbol]}`;
}

// For an axis, which has room for few digits.
function shortFigure(value, unit) {
  if (UNITS.has(unit) || Math.abs(value) < 1e4)
    return figure(value, unit, 4);
  const notation = Math.abs(value) < 1e15 ? "compact" : "scientific";
  return value.toLocaleString("en", {notation, maximumSignificantDigits: 4});
}

function percent(fraction) {
  if (!Number.isFinite(fraction))
    return "-";
  return fraction > 0 && fraction < 0.0005 ? "<0.1%" : (100 * fraction).toFixed(1) + "%";
}

// A Map from each key to its items, in their order.
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key))
      groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function counted(count, noun) {
  return `${count} ${noun}${String(count) === "1" ? "" : "s"}`;
}

function dateAndTime(ms) {
  return new Date(ms).toISOString().slice(0, 19).replace("T", " ");
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes))
    node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}
