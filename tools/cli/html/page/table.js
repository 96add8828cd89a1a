// A section with a table that can be sorted. The order is part of the state.

// A column has a `title`, an item's `value` to sort by, and what to `show`. Unused ones go.
// `totals` gives the rows that sum up the items that a search found.
class Table extends PagedSection {
  constructor(id, title, items, allColumns, totals = () => []) {
    const head = html("tr"), sums = html("tfoot"), rows = html("tbody");
    const table = html("table", {}, html("thead", {}, head), sums, rows);
    const scroller = html("div", {class: "panel scroller"}, table);
    super(id, title, scroller, items, ROWS_PER_PAGE, Infinity);
    const columns = allColumns.filter(({value}) => items.some(item => value(item) !== undefined));
    Object.assign(this, {head, sums, rows, columns, totals, unsorted: items});
    this.stateName = "sort-" + id;

    for (const column of columns) {
      const cell = html("th", {scope: "col"}, html("button", {}, column.title));
      cell.onclick = () => this.chooseOrder(column, cell.getAttribute("aria-sort"));
      head.append(cell);
    }
    this.sort();
  }

  // The first click puts names in ascending order and figures in descending.
  chooseOrder(column, before) {
    const ascending = before ? before === "descending" : column.isText;
    state.set({[this.stateName]: (ascending ? "" : "-") + column.title});
    this.sort();
    this.search(this.query);
  }

  // Blanks come last.
  sort() {
    const order = state.get(this.stateName), direction = order.startsWith("-") ? -1 : 1;
    const index = this.columns.findIndex(({title}) => title === order.replace(/^-/, ""));
    if (index < 0)
      return;
    for (const cell of this.head.children)
      cell.removeAttribute("aria-sort");
    this.head.children[index].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");

    const isBlank = value => value === undefined || value === null || Number.isNaN(value);
    this.items = this.unsorted
      .map(item => ({item, value: this.columns[index].value(item)}))
      .sort(({value: a}, {value: b}) =>
        isBlank(a) - isBlank(b) || direction * (a < b ? -1 : a > b ? 1 : 0))
      .map(({item}) => item);
  }

  search(query) {
    const any = super.search(query);
    this.fill(this.sums, query.length ? this.totals(this.found) : []);
    return any;
  }

  draw(items) {
    this.fill(this.rows, items);
  }

  fill(part, items) {
    part.replaceChildren();
    for (const item of items) {
      const cells = this.columns.map(({show}) => html("td", {}, ...[show(item)].flat()));
      part.append(html("tr", {}, ...cells));
    }
  }
}
