// The one tooltip. It follows a mouse, stays after a tap, and goes with the keyboard's focus.

class Tip {
  constructor(node) {
    this.node = node;
    const listen = (type, listener) => window.addEventListener(type, listener, {capture: true});
    listen("pointerdown", event => {
      this.input = event.pointerType;
      this.hide();
    });
    listen("keydown", event => {
      this.input = "keyboard";
      if (event.key === "Escape")
        this.hide();
    });
    listen("pointercancel", () => this.hide());
    listen("resize", () => this.hide());
    listen("scroll", () => this.followTarget());
    // What is taken from under the pointer gets no event.
    new MutationObserver(() => this.target?.isConnected || this.hide())
      .observe(document.querySelector("main"), {childList: true, subtree: true});
  }

  // Beside the pointer if the event has one, and otherwise under its target.
  show(text, {target, clientX, clientY, pointerType}) {
    if (!text) {
      this.hide();
      return;
    }
    if (target !== this.target)
      this.hide();
    Object.assign(this, {target, pointerType, box: target.getBoundingClientRect()});
    target.setAttribute("aria-describedby", this.node.id);
    this.node.textContent = text;
    this.node.hidden = false;
    this.moveTo(clientX ?? this.box.left, clientY ?? this.box.bottom - 12);
  }

  moveTo(x, y) {
    const {style} = this.node, {clientWidth, clientHeight} = document.documentElement;
    style.left = "0"; // so that it is measured unsqueezed
    const {offsetWidth, offsetHeight} = this.node;
    const isBelow = this.pointerType !== "touch" && y + 16 + offsetHeight < clientHeight;
    style.left = Math.max(Math.min(x + 12, clientWidth - offsetWidth - 8), 0) + "px";
    style.top = Math.max(y + (isBelow ? 16 : -24 - offsetHeight), 0) + "px";
  }

  // Focus can scroll its element into view. Any other scrolling leaves the tip behind.
  followTarget() {
    const box = this.target?.getBoundingClientRect();
    if (!box || box.top === this.box.top && box.left === this.box.left)
      return;
    if (this.pointerType || box.bottom < 0 || box.top > window.innerHeight)
      this.hide();
    else
      this.moveTo(box.left, box.bottom - 12);
  }

  hide() {
    this.node.hidden = true;
    this.target?.removeAttribute("aria-describedby");
    this.target = undefined;
  }
}

const tip = new Tip(document.getElementById("tip"));

// Shows what `describe` returns, if anything, for an event of the pointer or of focus in `node`.
function addTip(node, describe) {
  const show = event => tip.show(describe(event), event);
  node.addEventListener("pointerdown", show);
  node.addEventListener("pointermove", show);
  node.addEventListener("pointerleave", event => event.pointerType === "touch" || tip.hide());
  node.addEventListener("focusin", event => {
    if (tip.input !== "mouse" && !(tip.input === "touch" && tip.target?.isConnected))
      show(event);
  });
  node.addEventListener("focusout", () => tip.pointerType || tip.hide());
}
