// The tooltip. It follows a mouse, a finger or the keyboard's focus, and goes when they do.

const tip = document.getElementById("tip");
let focusedWithTip;

function hideTip() {
  tip.hidden = true;
  focusedWithTip = undefined;
}

function moveTip(x, y) {
  const {clientWidth, clientHeight} = document.documentElement;
  const below = y + 16 + tip.offsetHeight < clientHeight;
  tip.style.left = "0"; // so that it is measured unsqueezed
  tip.style.left = Math.max(Math.min(x + 12, clientWidth - tip.offsetWidth - 8), 0) + "px";
  tip.style.top = y + (below ? 16 : -16 - tip.offsetHeight) + "px";
}

function moveTipToFocus() {
  const {left, top, height} = focusedWithTip.getBoundingClientRect();
  moveTip(left, top + height / 2);
}

// Shows what `describe` returns for an event in `node`, if anything.
function addTip(node, describe) {
  const show = event => {
    hideTip();
    tip.textContent = describe(event) ?? "";
    tip.hidden = !tip.textContent;
  };
  for (const type of ["pointerdown", "pointermove"]) {
    node.addEventListener(type, event => {
      show(event);
      moveTip(event.clientX, event.clientY);
    });
  }
  // A finger leaves as soon as it is lifted.
  node.addEventListener("pointerleave", ({pointerType}) => pointerType === "touch" || hideTip());
  node.addEventListener("focusin", event => {
    if (event.target.matches(":focus-visible")) {
      show(event);
      focusedWithTip = event.target;
      moveTipToFocus();
    }
  });
  node.addEventListener("focusout", () => focusedWithTip && hideTip());
}

for (const type of ["pointerdown", "pointercancel", "keydown", "hashchange", "resize"])
  window.addEventListener(type, hideTip, {capture: true});
window.addEventListener("scroll", () => focusedWithTip ? moveTipToFocus() : hideTip());
