// Sections that list items. Only one page of each is in the document, however many there are.

const ROWS_PER_PAGE = 50, CARDS_PER_PAGE = 6, MOST_PRINTED_CARDS = 60;

class Section {
  constructor(id, title, body) {
    this.heading = html("div", {class: "heading"}, html("h2", {}, title));
    this.node = html("section", {id}, this.heading, body);
    this.link = html("a", {href: "#" + id}, title);
  }

  explain(text) {
    this.heading.after(html("p", {class: "explanation"}, text));
    return this;
  }
}

for (const type of ["beforeprint", "afterprint"]) {
  window.addEventListener(type, () => {
    for (const section of document.querySelectorAll("section"))
      section.dispatchEvent(new Event(type));
  });
}

// A subclass draws a page of items.
class PagedSection extends Section {
  constructor(id, title, body, items, pageSize, mostPrinted = MOST_PRINTED_CARDS) {
    super(id, title, body);
    Object.assign(this, {items, pageSize, found: items, first: 0});
    this.range = html("span");
    this.previous = html("button", {"aria-label": "Previous page"}, "‹");
    this.next = html("button", {"aria-label": "Next page"}, "›");
    this.previous.onclick = () => this.turnTo(this.first - pageSize);
    this.next.onclick = () => this.turnTo(this.first + pageSize);
    this.heading.append(html("div", {class: "pager"}, this.range, this.previous, this.next));
    this.node.addEventListener("beforeprint", () => this.showPage(0, mostPrinted));
    this.node.addEventListener("afterprint", () => this.turnTo(this.first));
  }

  // Returns whether anything matches.
  search(query) {
    this.query = query;
    this.found = this.items.filter(item => matches(item, query));
    this.turnTo(0);
    return this.found.length > 0;
  }

  turnTo(first) {
    this.first = first;
    this.showPage(first, this.pageSize);
  }

  showPage(first, size) {
    const count = this.found.length, end = Math.min(first + size, count);
    this.previous.disabled = first === 0;
    this.next.disabled = end === count;
    this.previous.hidden = this.next.hidden = count <= size;
    this.range.textContent = count > size ? `${first + 1}–${end} of ${count}` : "";
    this.draw(this.found.slice(first, end));
  }
}

// An item has a `key`, and perhaps a `title` to show instead. `card` gives its caption's second
// line and its plot.
class Cards extends PagedSection {
  constructor(id, title, items, card) {
    const grid = html("div", {class: "cards"});
    super(id, title, grid, items, CARDS_PER_PAGE);
    Object.assign(this, {grid, card});
  }

  draw(items) {
    this.grid.replaceChildren(...items.map(item => {
      const {note, plot} = this.card(item);
      const caption = html("figcaption", {}, ...named(item.title ?? item.key, note));
      return html("figure", {class: "panel"}, caption, plot);
    }));
  }
}

function named(name, note) {
  const lines = [html("div", {class: "name"}, visible(name))];
  return note ? [...lines, html("div", {class: "note"}, visible(note))] : lines;
}
