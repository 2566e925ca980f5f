"""The gate for CI: which cases fail it, as JUnit XML and as a Markdown summary."""

import re
from collections import Counter
from xml.etree import ElementTree

from evalcore.display.wording import shortened
from evalcore.models.pairs import Comparison, Pair
from evalcore.scope import Source

# XML cannot hold most of these, and the terminal that shows a report would obey the others.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
# GitHub drops a job summary of more than 1 MiB.
_MOST_CASES, _MOST_REASONS, _LONGEST_TEXT = 100, 5, 400


def failures(comparison: Comparison) -> dict[str, list[str]]:
    """By case, why it fails the gate. A case that passes is left out."""
    found = {pair.case: _objections(pair, comparison.run.repeat) for pair in comparison.pairs}
    return {case: reasons for case, reasons in found.items() if reasons}


def outcome(comparison: Comparison) -> str:
    failing = len(failures(comparison))
    return f"{failing:,} of {len(comparison.pairs):,} cases failed" if failing else "every case passed"


def changes(comparison: Comparison) -> str:
    """How many cases changed in which way, the commonest first."""
    counts = Counter(pair.change for pair in comparison.pairs)
    return ", ".join(f"{n:,} {change}" for change, n in counts.most_common())


def _objections(pair: Pair, repeats: int) -> list[str]:
    if pair.current_side is None:
        return ["The case was not sent." if pair.change == "unsent" else "The case is missing from this run."]
    results = pair.current_side.results
    facts = ": " + "; ".join(map(str, pair.facts)) if pair.facts else "."
    found = [*pair.failed_checks, *pair.failed_later_checks]
    if errors := [result.error or result.status for result in results if result.status != "ok"]:
        found.append(f"Error: {errors[0]}")
    elif len(results) < repeats:
        found.append(f"The run has only {len(results)} of this case's {repeats} repeats.")
    elif pair.change == "error" and not pair.approved:
        found.append("The base run has only an error to compare with.")
    elif pair.newly_unstable:
        found.append(f"The repeats now disagree{facts}")
    elif pair.change == "content" and not pair.approved:
        found.append(f"The content changed, and nobody approved it{facts}")
    # A withdrawn reference stays on show, but clears nothing any more.
    return _objections(pair.without_reference, repeats) if pair.without_reference and not found else found


def junit(comparison: Comparison, source: Source) -> str:
    """One test a case. Save it as UTF-8."""
    failing = failures(comparison)
    totals = {"tests": str(len(comparison.pairs)), "failures": str(len(failing)), "errors": "0"}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(
        root, "testsuite", totals, name=f"evalcore ({source})", id=comparison.run.id
    )
    for pair in comparison.pairs:
        case = ElementTree.SubElement(suite, "testcase", classname=f"evalcore.{pair.case}", name=pair.name)
        if reasons := failing.get(pair.case):
            failure = ElementTree.SubElement(case, "failure", message=reasons[0], type=pair.change)
            failure.text = "\n".join(reasons)
    ElementTree.indent(root)
    return _UNSAFE.sub("\ufffd", ElementTree.tostring(root, encoding="unicode")) + "\n"


def markdown(comparison: Comparison, source: Source) -> str:
    failing = failures(comparison)
    lines = [
        f"## evalcore: {outcome(comparison)}",
        "",
        f"Run {_code(comparison.run.id)} against {_code(comparison.base or 'previous')}: "
        + changes(comparison)
        + f". Source: {source}{' (made-up data)' if source == 'demo' else ''}.",
        "",
    ]
    for pair in [pair for pair in comparison.pairs if pair.case in failing][:_MOST_CASES]:
        lines.append(f"- **{pair.change}** {_code(pair.name)}, case {_code(pair.case)}")
        lines += [f"  - {_code(reason)}" for reason in failing[pair.case][:_MOST_REASONS]]
    if len(failing) > _MOST_CASES:
        lines.append(f"- and {len(failing) - _MOST_CASES:,} more")
    return "\n".join(lines) + "\n"


def _code(text: str) -> str:
    """A code span: the one place where GitHub makes no link, mention, image or formula of text."""
    line = _UNSAFE.sub("\ufffd", shortened(text, _LONGEST_TEXT))
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}"
