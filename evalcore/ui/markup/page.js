// What every page needs of the browser. It runs once for each tab.
if (!window.evalcorePage) {
  window.evalcorePage = true;

  // Streamlit makes a step in the history of every change of address, also of those that a page makes by itself,
  // and Back would never get past them. One act of the visitor makes one step.
  let acted = false;
  for (const act of ["pointerdown", "keydown"]) addEventListener(act, () => (acted = true), true);
  addEventListener("popstate", () => (acted = false));
  history.pushState = (state, title, address) => {
    const step = acted && new URL(address, location.href).href !== location.href;
    History.prototype[step ? "pushState" : "replaceState"].call(history, state, title, address);
    if (step) acted = false;
  };

  // A key that is held down would judge, or undo, pairs that nobody has read.
  const once = (event) => {
    const reviewing = document.querySelector(".st-key-review") && !event.target.matches("input");
    if (event.repeat && reviewing && /^(Arrow(Left|Right)|Enter|[ebu ])$/i.test(event.key)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  addEventListener("keydown", once, true);

  // A double click is one press, and so is a second click on a button that is still at work.
  let pressed;
  const onePress = (event) => {
    const button = event.target.closest('[data-testid^="stBaseButton"]');
    const busy = button === pressed && document.querySelector('[data-test-script-state="running"]');
    pressed = button;
    if (button && (event.detail > 1 || busy)) event.stopImmediatePropagation();
    // A download disables its button for a moment, which takes the focus, and so Escape, out of the dialog.
    button?.closest('[data-testid="stDownloadButton"]')?.closest('[role="dialog"]')?.focus();
  };
  addEventListener("click", onePress, true);
  addEventListener("input", () => (pressed = null), true);

  // A note is sent when its field is left, and a change of page in the same instant would overtake it.
  let notedAt = -Infinity;
  addEventListener("change", ({ target, timeStamp }) => target.ariaLabel === "Note" && (notedAt = timeStamp), true);
  const afterNote = (event) => {
    const link = event.target.closest("a");
    if (!link || event.timeStamp - notedAt > 400) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    setTimeout(() => link.click(), 500);
  };
  addEventListener("click", afterNote, true);

  // A dialog stands outside the app's element, and so does not inherit light or dark.
  addEventListener("focusin", ({ target }) => {
    const { colorScheme } = getComputedStyle(document.querySelector(".stApp"));
    target.closest('[role="dialog"]')?.style.setProperty("color-scheme", colorScheme);
  });

  addEventListener("keyup", ({ key, target }) => {
    if (key !== "Enter") return;
    // A field keeps the review's keys to itself, so Enter leaves it.
    if (target.matches(":is(.st-key-choices, .st-key-reviewer) input")) target.blur();
    // A typed date applies only once the focus is on something else.
    if (target.matches('[data-testid="stDateInputField"] [role="spinbutton"]')) {
      target.closest('[role="dialog"], [data-testid="stMain"]').focus({ preventScroll: true });
      document.activeElement.blur();
    }
  });
}
