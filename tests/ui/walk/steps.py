"""What a person does. Each step also checks that it did what it should, and changed no other choice."""

from tests.parts.app import settle
from tests.parts.visitor import Visitor
from tests.ui.walk.invariants import TITLES
from tests.ui.walk.walker import CHOICES, NotHereError
from tests.ui.walk.world import SUBJECTS

WITHIN_A_LIST = {"theme", "open"}


def go_to_a_page(walk):
    unseen = [page for page in TITLES if page not in {page for page, _ in walk.visited.values()}]
    page = walk.random.choice(unseen or [*TITLES, "issues", "issues", "cases", "compare"])
    with walk.changing(*CHOICES - {"org"}):
        walk.user.click(walk.user.page.get_by_test_id("stTopNavLink").filter(has_text=TITLES[page]).last)
    assert walk.look().page == page


def go_back(walk):
    if not (earlier := walk.visited.get(walk.screen.entry_before)):
        raise NotHereError
    walk.user.act(walk.user.page.go_back)
    page, address = earlier
    assert walk.look().page == page and address.items() <= walk.screen.address.items()


def reload(walk):
    with walk.changing():
        walk.user.page.reload()
        settle(walk.user.page)


def open_in_a_second_tab(walk):
    if walk.other_tab:
        walk.other_tab.page.close()
    walk.other_tab, walk.user = walk.user, Visitor(walk.user.page.context.new_page(), walk.user.url)
    with walk.changing():
        walk.user.page.goto(walk.other_tab.page.url)
        settle(walk.user.page)


def go_on_in_the_other_tab(walk):
    if not walk.other_tab:
        raise NotHereError
    walk.user, walk.other_tab = walk.other_tab, walk.user
    walk.user.page.bring_to_front()
    walk.look()
    go_to_a_page(walk)


def refresh(walk):
    with walk.changing():
        walk.user.click(walk.button("Loaded"))
    walk.world.recent.clear()
    assert walk.look().question == walk.before.question or not walk.before.question


def choose_an_organisation(walk):
    with walk.changing("org", "run", "base", *WITHIN_A_LIST):
        walk.choose("Organisation")


def choose_an_intent(walk):
    with walk.changing("intent", *WITHIN_A_LIST):
        walk.choose("Intent")


def choose_a_suite(walk):
    with walk.changing("suite", "open"):
        walk.choose("Suite")


def choose_a_run(walk):
    with walk.changing("run", "base", "open"):
        walk.choose("Run")
    assert walk.user.params["run"] != walk.before.address["run"]


def choose_a_base(walk):
    with walk.changing("base", "open"):
        walk.choose("Against")


def choose_a_window(walk):
    button = walk.one_of("[data-variant=segmented_control]:not([data-selected])", "days|All time|Dates")
    label = button.inner_text().strip()
    with walk.changing("days", "from", "to", *WITHIN_A_LIST):
        walk.user.click(button)
    assert label in walk.look().pressed


def choose_a_view(walk):
    button = walk.one_of(
        "[data-variant=segmented_control]:not([data-selected])", "^(Thumbs|Trend|Doc|Rate|Count)"
    )
    with walk.changing("view"):
        walk.user.click(button)


def search(walk):
    walk.one_of("input[aria-label=Search]")
    words = [word for word in ("", "", *SUBJECTS, "nowhere") if word != walk.screen.fields["Search"]]
    with walk.changing("q", "open"):
        walk.user.type("Search", word := walk.random.choice(words))
    assert walk.user.params.get("q", "") == word


def turn_the_page(walk):
    with walk.changing("open"):
        walk.user.click(walk.button("^(Next|Previous|Older|Newer)$"))


def open_an_issue(walk):
    row = walk.one_of(".ec-issues [data-pick]")
    intent = row.get_attribute("data-pick")
    with walk.changing():
        walk.user.click(row)
    assert (walk.look().page, walk.screen.address["intent"]) == ("issues", intent)


def open_a_theme(walk):
    with walk.changing(*WITHIN_A_LIST):
        walk.user.click(walk.one_of(".ec-theme"))


def open_a_row(walk):
    row = walk.one_of(".ec-entry [data-pick]")
    id = row.get_attribute("data-pick")
    with walk.changing("open"):
        walk.user.click(row)
    assert walk.user.params["open"] == id


def replay(walk):
    """Rerun a turn, or run a case."""
    button, earlier = walk.button("(Rerun|Run)$"), walk.world.runs()
    with walk.changing(*CHOICES - {"org"}):
        walk.user.click(button)
        walk.user.await_pair()
    [started] = walk.world.runs() - earlier
    assert (walk.look().address["run"], walk.screen.question) == (started, walk.before.question)


def save_as_a_case(walk):
    walk.user.click(walk.button("Save as test case"))
    saved = walk.world.column(
        "select id::text from ai_test_cases where inbound_text = %s", walk.before.question
    )
    with walk.changing(*CHOICES - {"org"}):
        walk.user.follow("Open the case")
    assert [walk.user.params["open"]] == saved


def write_a_case(walk):
    walk.user.click(walk.button("New case"))
    question = f"A question of our own {next(walk.world.numbers)}"
    walk.user.type("Question", question)
    with walk.changing("open"):
        walk.user.press("Save")
        walk.user.dialog.wait_for(state="hidden")
    assert walk.look().question == question


def give_a_verdict(walk):
    button = walk.one_of("button[kind=secondary]", "^(Better|Same|Worse)$")
    verdict = button.inner_text().strip().lower()
    with walk.changing():
        walk.user.click(button)
    assert _newest_verdict(walk) == (walk.before.replies["Current"], verdict)


def judge_blind(walk):
    walk.button("Left is better")
    side = walk.random.choice(["Left", "Right"])
    with walk.changing():
        walk.user.press(f"{side} is better")
    reply, verdict = _newest_verdict(walk)
    assert reply in walk.before.replies.values()
    assert verdict == ("better" if reply == walk.before.replies[side] else "worse")


def _newest_verdict(walk):
    [found] = walk.world.team.sql(
        "select r.reply, v.verdict from evalcore.verdicts v join evalcore.results r using (run_id, item)"
        " order by v.created_at desc limit 1"
    )
    return found


# How often each is tried. Those that few pages offer weigh more, and the slow ones less.
WEIGHTS = {
    go_to_a_page: 9,
    go_back: 4,
    reload: 1,
    open_in_a_second_tab: 0.5,
    go_on_in_the_other_tab: 1,
    refresh: 3,
    choose_an_organisation: 3,
    choose_an_intent: 5,
    choose_a_suite: 6,
    choose_a_run: 8,
    choose_a_base: 3,
    choose_a_window: 5,
    choose_a_view: 2,
    search: 3,
    turn_the_page: 4,
    open_an_issue: 10,
    open_a_theme: 8,
    open_a_row: 7,
    replay: 4,
    save_as_a_case: 3,
    write_a_case: 2,
    give_a_verdict: 10,
    judge_blind: 25,
}
