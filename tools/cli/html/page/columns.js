// The tables' columns. An item's `stat` has its figures, under the names of a stored snapshot.

function pointedFigure(stat, member, unit) {
  const value = exact(stat, member), text = figure(value, unit), suffix = visible(unit ?? "");
  const bound = exact(stat, member + "_bound");
  if (value === null && bound !== undefined) {
    const side = member === "min" ? "least" : "most";
    return html("span", {title: `unknown, but at ${side} ${bound} ${suffix}`}, text);
  }
  return value === undefined || value === null
    ? text : html("span", {title: `${digitsOf(stat, member)} ${suffix}`}, text);
}

function figureColumn(member, title = member) {
  return {
    title,
    value: ({stat, unit}) => {
      const value = exact(stat, member), size = UNITS.get(unit)?.size ?? 1;
      return size === 1 || value === null || value === undefined ? value : Number(value) * size;
    },
    show: ({stat, unit}) => pointedFigure(stat, member, unit),
  };
}

function countColumn(member, title = member) {
  const value = ({stat}) => exact(stat, member);
  return {title, value, show: item => figure(value(item))};
}

function textColumn(title, value) {
  const show = item => html("span", {class: "note"}, visible(value(item) ?? ""));
  return {title, value, show, isText: true};
}

function keyColumn(title) {
  const value = item => item.title ?? item.key;
  return {title, value, show: item => named(value(item), item.help), isText: true};
}

const KIND = textColumn("kind", ({kind}) => kind);
const OTHER_UNIT = textColumn("unit", ({unit}) => UNITS.has(unit) ? undefined : unit);
// A total keeps its digits, with its readable form beside it.
const VALUE = {
  ...figureColumn("value"),
  show: ({stat, unit, isGauge}) => {
    if (isGauge || !UNITS.has(unit) && !stat.decimals)
      return pointedFigure(stat, "value", unit);
    const readable = html("span", {class: "note"}, `(${figure(stat.value, unit)}) `);
    return [UNITS.has(unit) ? readable : "", digitsOf(stat, "value")];
  },
};
const TITLES = {p999: "p99.9", warmups: "warm-ups", rate: "work/s"};

// A column for each of the library's measures. A table drops those that none of its stats has.
function measureColumns(titles, afterTotal = []) {
  return views.measures.flatMap(({name, hasUnit}) => {
    const title = titles[name] ?? TITLES[name] ?? name;
    const column = name === "value" ? VALUE : (hasUnit ? figureColumn : countColumn)(name, title);
    return name === "value" || name === "sum" ? [column, ...afterTotal] : column;
  });
}
