// What the reader has chosen. It is kept in the address, so that a link shows the same view.

class State {
  constructor() {
    this.values = State.inAddress();
    this.watchers = [];
    window.addEventListener("hashchange", () => this.change(State.inAddress(), ["address"]));
    // Following a link to a section would replace the state.
    document.addEventListener("click", event => {
      const link = event.target.closest("nav a");
      if (link) {
        event.preventDefault();
        const section = document.getElementById(link.hash.slice(1));
        section.tabIndex = -1;
        section.focus({preventScroll: true});
        section.scrollIntoView();
      }
    });
  }

  static inAddress() {
    return new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
  }

  get(name) {
    return this.values.get(name) ?? "";
  }

  // An empty value removes its name. Back undoes a change that `isStep`.
  set(changes, {isStep = false} = {}) {
    const values = new URLSearchParams(this.values);
    for (const [name, value] of Object.entries(changes)) {
      if (value)
        values.set(name, value);
      else
        values.delete(name);
    }
    if (String(values) === String(this.values))
      return;
    this.change(values, Object.keys(changes));
    const address = "#" + String(this.values).replace(/%2F|%3A/g, decodeURIComponent);
    history[isStep ? "pushState" : "replaceState"](null, "", address);
  }

  // Calls `watcher` with the set of names after each change. When the reader has gone to another
  // address of this page, that holds only "address".
  watch(watcher) {
    this.watchers.push(watcher);
  }

  change(values, names) {
    this.values = values;
    for (const watcher of this.watchers)
      watcher(new Set(names));
  }
}

const state = new State();
