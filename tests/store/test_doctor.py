"""What `doctor` finds in the data and at the agent."""

from datetime import UTC, datetime

from tests.parts.team import new_id


def about(subject, workspace):
    [finding] = [finding for finding in workspace.doctor().findings if finding.subject == subject]
    return finding


def test_a_sound_connection_is_healthy_and_the_agent_gets_no_turn(team, http_agent):
    team.turn("Fine?", rating="positive")
    checkup = team.connect(http_agent).doctor()
    assert checkup.healthy
    assert {f.subject: f.level for f in checkup.findings} == {
        **dict.fromkeys(["Database", "Set-up", "Mapping", "Feedback", "Replays", "Agent"], "ok"),
        "Indexes": "note",
    }
    assert all(finding.remedy for finding in checkup.findings if finding.level != "ok")
    assert http_agent.requests == []


def test_it_gives_the_share_of_feedback_that_matches_a_log_and_the_ratings_it_does_not_know(team):
    for rating in ("negative", "positive", "thumbs_down"):
        team.turn("Matched", rating=rating)
    team.insert(
        "ai_feedback", {"message_id": new_id(), "rating": "negative", "created_at": datetime.now(UTC)}
    )
    feedback, ratings = (about(subject, team.connect()) for subject in ("Feedback", "Ratings"))
    assert (feedback.level, ratings.level) == ("warning", "problem")
    assert "3 of the newest 4 feedback rows match a log (75%)" in feedback.text
    assert ratings.text.endswith(": 'thumbs_down'.")


def test_an_agent_without_the_dry_run_promise_is_a_problem_and_no_agent_a_warning(direct_team, http_agent):
    http_agent.handshake = {"version": "1"}
    finding = about("Agent", direct_team.connect(http_agent))
    assert finding.level == "problem"
    assert "dry" in f"{finding.text} {finding.remedy}".lower()
    assert about("Agent", direct_team.connect()).level == "warning"


def test_it_notices_a_replay_that_was_logged_as_a_production_call(direct_team, http_agent):
    def respond(request):
        direct_team.turn(request["inboundText"], "Logged again.")
        return "Logged again."

    http_agent.respond = respond
    workspace = direct_team.connect(http_agent)
    workspace.rerun(direct_team.turn("Once?", rating="negative")["feedback"])
    finding = about("Replays", workspace)
    assert finding.level == "problem"
    assert "callLogId" in finding.remedy
