"""The gate for CI: which pairs fail it, as JUnit XML and as a Markdown summary."""

import re
from collections import Counter
from xml.etree import ElementTree

from evalcore.models.pairs import Comparison, Pair

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MOST_LISTED = 200


def objections(pair: Pair) -> list[str]:
    """Why this pair fails the gate; nothing if it passes."""
    found = list(pair.failed_checks)
    facts = "; ".join(map(str, pair.facts))
    errors = (
        [r.error or r.status for r in pair.current_side.results if r.status != "ok"]
        if pair.current_side
        else []
    )
    if errors:
        found.append(f"Error: {errors[0]}")
    elif pair.change == "error" and not pair.approved:
        found.append("The base run has only an error to compare with.")
    elif pair.change == "removed":
        found.append("The case is missing from this run.")
    elif pair.newly_unstable:
        found.append(f"The repeats now disagree: {facts}")
    elif pair.change == "content" and not pair.approved:
        found.append(f"The content changed, and nobody approved it: {facts}")
    return found


def junit(comparison: Comparison) -> str:
    failing = [objections(pair) for pair in comparison.pairs]
    root = ElementTree.Element("testsuites")
    totals = {"tests": str(len(failing)), "failures": str(sum(map(bool, failing))), "errors": "0"}
    suite = ElementTree.SubElement(root, "testsuite", totals, name=f"evalcore {comparison.run.id}")
    for pair, reasons in zip(comparison.pairs, failing, strict=True):
        case = ElementTree.SubElement(suite, "testcase", classname=f"evalcore.{pair.case}", name=pair.name)
        if reasons:
            failure = ElementTree.SubElement(case, "failure", message=reasons[0], type=pair.change)
            failure.text = "\n".join(reasons)
    return _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode", xml_declaration=False))


def markdown(comparison: Comparison) -> str:
    failing = [(pair, reasons) for pair in comparison.pairs if (reasons := objections(pair))]
    counts = Counter(pair.change for pair in comparison.pairs)
    verdict = f"{len(failing)} of {len(comparison.pairs)} cases fail" if failing else "every case passes"
    lines = [
        f"## evalcore: {verdict}",
        "",
        ", ".join(f"{n} {change}" for change, n in counts.most_common()),
        "",
    ]
    for pair, reasons in failing[:_MOST_LISTED]:
        lines += [f"- **{pair.change}** {_code(pair.name)}", *(f"  - {_code(reason)}" for reason in reasons)]
    if len(failing) > _MOST_LISTED:
        lines.append(f"- and {len(failing) - _MOST_LISTED} more")
    return "\n".join(lines) + "\n"


def _code(text: str) -> str:
    """A code span: the one place where GitHub makes no link, mention, image or formula of text."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {' '.join(text.split())} {fence}"
