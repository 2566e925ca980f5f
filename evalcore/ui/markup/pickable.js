// Shows markup that the server escaped, and reports clicks and ticks by id.
export default function ({ data, parentElement, setTriggerValue }) {
  let root = parentElement.querySelector(".ec-pickable");
  if (!root) {
    root = parentElement.appendChild(document.createElement("div"));
    root.className = "ec-pickable";
  }
  const boxes = () => [...root.querySelectorAll("[data-tick]")];

  if (root.shown !== data.html) {
    // The same list with another open item keeps its place and the keyboard's focus.
    const first = () => root.querySelector("[data-pick]")?.dataset.pick;
    const open = () => root.querySelector(".ec-open [data-pick], .ec-open[data-pick]");
    const before = { first: first(), top: root.firstElementChild?.scrollTop, left: root.firstElementChild?.scrollLeft };
    const focused = root.contains(document.activeElement) && document.activeElement.dataset.pick;
    root.innerHTML = root.shown = data.html;
    if (before.first === first()) root.firstElementChild?.scrollTo(before.left, before.top);
    if (root.open !== open()?.dataset.pick) reveal(open()?.closest(".ec-open"));
    root.open = open()?.dataset.pick;
    if (focused) root.querySelector(`[data-pick="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
    root.ticked = undefined;
  }
  if (root.ticked !== String(data.ticked)) {
    root.ticked = String(data.ticked);
    for (const box of boxes()) box.checked = data.ticked.includes(box.dataset.tick);
  }

  root.onclick = ({ target }) => {
    const item = target.closest("[data-pick]");
    if (target.matches("[data-tick]")) {
      setTriggerValue("ticks", Object.fromEntries(boxes().map((box) => [box.dataset.tick, box.checked])));
    } else if (item) {
      setTriggerValue("pick", item.dataset.pick);
      showPanel(root);
    }
  };
  root.onkeydown = (event) => {
    if (event.key === "Enter" && event.target.matches("tr[data-pick]")) event.target.click();
  };
}

// Scrolls the list, and not the page, to an item that a link or a save has opened.
function reveal(item) {
  if (!item) return;
  const list = item.parentElement;
  const top = item.getBoundingClientRect().top - list.getBoundingClientRect().top;
  if (top + item.offsetHeight < 0 || top > list.clientHeight) list.scrollTop += top - list.clientHeight / 3;
  const left = item.getBoundingClientRect().left - list.getBoundingClientRect().left;
  if (left < 0 || left + item.offsetWidth > list.clientWidth) list.scrollLeft += left - (list.clientWidth - item.offsetWidth) / 2;
}

// On a phone the open item stands below its list, and not beside it.
function showPanel(list) {
  const panel = list.closest('[data-testid="stColumn"]')?.nextElementSibling;
  if (panel?.getBoundingClientRect().top >= list.getBoundingClientRect().bottom) panel.scrollIntoView();
}
