// Sections that list items. Only one page of each is in the document, however many there are.

const ROWS_PER_PAGE = 50, CARDS_PER_PAGE = 6;

// An item's `text` is what a search looks in.
function searchable(...texts) {
  return visible(texts.filter(Boolean).join(" ")).toLowerCase();
}

function matches(item, words) {
  return words.every(word => item.text.includes(word));
}

class Section {
  constructor(id, title, body) {
    this.heading = html("div", {class: "heading"}, html("h2", {}, title));
    this.node = html("section", {id}, this.heading, body);
    this.link = html("a", {href: "#" + id}, title);
  }
}

// A subclass draws a page of items.
class PagedSection extends Section {
  constructor(id, title, body, items, pageSize) {
    super(id, title, body);
    Object.assign(this, {items, pageSize, found: items, first: 0});
    this.range = html("span");
    this.previous = html("button", {"aria-label": "Previous page"}, "‹");
    this.next = html("button", {"aria-label": "Next page"}, "›");
    this.previous.onclick = () => this.turnTo(this.first - pageSize);
    this.next.onclick = () => this.turnTo(this.first + pageSize);
    this.heading.append(html("div", {class: "pager"}, this.range, this.previous, this.next));
  }

  // Returns whether anything matches.
  search(words) {
    this.words = words;
    this.found = this.items.filter(item => matches(item, words));
    this.turnTo(0);
    return this.found.length > 0;
  }

  turnTo(first) {
    const count = this.found.length, end = Math.min(first + this.pageSize, count);
    this.first = first;
    this.previous.disabled = first === 0;
    this.next.disabled = end === count;
    this.previous.hidden = this.next.hidden = count <= this.pageSize;
    this.range.textContent = count > this.pageSize ? `${first + 1}–${end} of ${count}` : "";
    this.draw(this.found.slice(first, end));
  }
}

// An item has a `key`. `card` gives its caption's second line and its plot.
class Cards extends PagedSection {
  constructor(id, title, items, card) {
    const grid = html("div", {class: "cards"});
    super(id, title, grid, items, CARDS_PER_PAGE);
    Object.assign(this, {grid, card});
  }

  draw(items) {
    this.grid.replaceChildren(...items.map(item => {
      const {note, plot} = this.card(item);
      const caption = html("figcaption", {}, ...named(item.key, note));
      return html("figure", {class: "panel"}, caption, plot);
    }));
  }
}

function named(name, note) {
  const lines = [html("div", {class: "name"}, visible(name))];
  return note ? [...lines, html("div", {class: "note"}, visible(note))] : lines;
}

// A column has a `title`, an item's `value` to sort by, and what to `show`. Unused ones go.
class Table extends PagedSection {
  constructor(id, title, items, allColumns) {
    const head = html("tr"), rows = html("tbody");
    const table = html("table", {}, html("thead", {}, head), rows);
    super(id, title, html("div", {class: "panel scroller"}, table), items, ROWS_PER_PAGE);
    const columns = allColumns.filter(({value}) => items.some(item => value(item) !== undefined));
    Object.assign(this, {head, rows, columns, unsorted: items});

    for (const column of columns) {
      const cell = html("th", {scope: "col"}, html("button", {}, column.title));
      cell.onclick = () => this.sortBy(column, cell);
      head.append(cell);
    }
  }

  // The first click puts names in ascending order and figures in descending. Blanks come last.
  sortBy(column, cell) {
    const before = cell.ariaSort;
    const ascending = before ? before === "descending" : Boolean(column.isText);
    const direction = ascending ? 1 : -1;
    for (const other of this.head.children)
      other.removeAttribute("aria-sort");
    cell.setAttribute("aria-sort", ascending ? "ascending" : "descending");

    const isBlank = value => value === undefined || value === null || Number.isNaN(value);
    this.items = this.unsorted
      .map(item => ({item, value: column.value(item)}))
      .sort(({value: a}, {value: b}) =>
        isBlank(a) - isBlank(b) || direction * (a < b ? -1 : a > b ? 1 : 0))
      .map(({item}) => item);
    this.search(this.words);
  }

  draw(items) {
    this.rows.replaceChildren(...items.map(item => html(
      "tr", {}, ...this.columns.map(({show}) => html("td", {}, ...[show(item)].flat())))));
  }
}
