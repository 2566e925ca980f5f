// The fields of Screen in screen.py.
() => {
  const all = (selector) => [...document.querySelectorAll(`[data-testid=stMain] :is(${selector})`)];
  const text = (selector) => all(selector)[0]?.textContent ?? null;
  const table = (selector, pair) => Object.fromEntries(all(selector).map(pair));
  return {
    title: text("h1"),
    entry: navigation.currentEntry.key,
    entry_before: navigation.entries()[navigation.currentEntry.index - 1]?.key ?? null,
    fields: table("input[aria-label]", (field) => [field.ariaLabel, field.value]),
    pressed: all("[data-variant=segmented_control][data-selected]").map((button) => button.innerText.trim()),
    rows: all(".ec-entry [data-pick]").map((row) => row.dataset.pick),
    marked: all(".ec-entry.ec-open [data-pick]")[0]?.dataset.pick ?? null,
    issues: table(".ec-issues [data-pick]", (row) => [row.dataset.pick, Number(row.cells[1].innerText)]),
    theme: text(".ec-theme.ec-open .ec-title"),
    question: text(".ec-user.ec-main .ec-prose"),
    replies: table(".ec-reply[aria-label]", (card) => [card.ariaLabel, card.querySelector(".ec-prose")?.textContent]),
    empty: text(".ec-empty"),
    note: text(".ec-note"),
    problem: text(".ec-problem"),
  };
}
