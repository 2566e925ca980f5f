"""Every operation of a Workspace that reaches the store, on the things of one furnished person."""

from evalcore import CaseDraft, Selection, Window
from evalcore.files.cases import read_cases

SUBJECTS = ("calls", "feedback", "issues", "cases", "results")


def by_id(w, of):
    """Each names one thing, and must fail where that thing is unknown."""
    return {
        "turn": lambda: w.turn(call=of.call),
        "turn of feedback": lambda: w.turn(feedback=of.feedback),
        "turns": lambda: w.turns(calls=[of.call], feedback=[of.feedback]),
        "case": lambda: w.case(of.case),
        "add_cases": lambda: w.add_cases(calls=[of.call]),
        "add_cases of feedback": lambda: w.add_cases(feedback=[of.feedback]),
        "save_case": lambda: w.save_case(CaseDraft(id=of.case, inbound_text="Changed")),
        "delete_cases": lambda: w.delete_cases([of.case]),
        "approve": lambda: w.approve(of.case, None),
        "run": lambda: w.run(cases=[of.case]),
        "rerun": lambda: w.rerun(of.feedback),
        "resume": lambda: w.resume(of.run, errors=True),
        "work": lambda: w.work(of.run),
        "cancel": lambda: w.cancel(of.run),
        "run_summary": lambda: w.run_summary(of.run),
        "results": lambda: w.results(of.rerun),
        "compare": lambda: w.compare(of.base, of.run),
        "compare_case": lambda: w.compare_case(of.case, of.run),
        "judge": lambda: w.judge(of.pair, "worse"),
        "verdicts": lambda: w.verdicts(of.run),
        "diagnose": lambda: w.diagnose([of.feedback]),
        "edit_fix": lambda: w.edit_fix(of.fix.id, w.today(), "Changed"),
        "remove_fix": lambda: w.remove_fix(of.fix.id),
        "export of a run": lambda: exported(w, "results", Selection(run=of.run)),
    }


def on_logs(w, of):
    """Each reads the team's logs, and gives whatever it finds."""
    window = Window.ending(w.today(), 7)
    return {
        "status": lambda: w.status(choices=True),
        "search": lambda: w.search(place="all"),
        "search by id": lambda: [w.search(id) for id in (of.call, of.reply, of.conversation)],
        "issues": w.issues,
        "undated": lambda: w.undated("2000-01-01"),
        "thumbs_down": w.thumbs_down,
        "themes": lambda: w.themes("leave"),
        "retrieval": lambda: w.retrieval("leave"),
        "releases": lambda: w.releases(w.issues(window)),
        "fix_outcome": lambda: w.fix_outcome(of.fix).after,
        "copies": lambda: w.copies(person=of.person_id),
        "forget": lambda: (w.forget(person=of.person_name), w.forget(conversation=of.conversation)),
        **{f"export_bytes {s}": lambda s=s: exported(w, s, Selection()) for s in SUBJECTS[:3]},
        "export_bytes by id": lambda: exported(w, "calls", Selection(ids=[of.call])),
    }


def on_the_store(w, of, folder):
    """Each works on what evalcore keeps, and gives whatever it finds."""
    file = folder / "cases.csv"
    file.write_text(f"id,question\n{of.case},An imported question\n")
    draft = CaseDraft(inbound_text="A written question", org_id=of.org_id)
    return {
        "cases": lambda: (w.cases(), w.cases(of.suite), w.cases(ids=[of.case])),
        "case_page": w.case_page,
        "save_cases": lambda: w.save_cases([draft.model_copy(update={"id": of.case})], suite=of.suite),
        "save_case as new": lambda: w.save_case(draft),
        "import_cases": lambda: w.import_cases(file),
        "plan_import": lambda: [case for case, _ in w.plan_import(read_cases(file))],
        "try_variation": lambda: w.try_variation(draft),
        "run of a suite": lambda: w.run(of.suite),
        "runs": w.runs,
        "runs of a turn": lambda: w.runs(call=of.call, feedback=of.feedback),
        "sign_verdicts": w.sign_verdicts,
        "intent_proof": lambda: w.intent_proof("leave"),
        "mark_fix": lambda: w.mark_fix("leave", w.today()),
        "index_plan": w.index_plan,
        "export": lambda: [
            (w.export(subject, folder / "out.jsonl"), (folder / "out.jsonl").read_text())
            for subject in SUBJECTS[3:]
        ],
    }


def exported(w, subject, selection):
    return w.export_bytes(subject, "csv", selection, excel="english", most_rows=100)
