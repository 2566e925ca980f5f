"""SQL without its comments and layout, so that two texts that do the same compare equal.

A dollar quote is taken for SQL, as a function's body is, unless it has a tag and stays on one line:
in `$q$ and x$q$` the first space matters. Put any other text in ordinary quotes.
"""

import re

_COMMENT_OR_LITERAL = re.compile(
    r"""
      --[^\n]* | /\*.*?\*/
    | '(?<=\b[eE]')(?:[^'\\]|\\.|'')*'  # E'it\'s'
    | '[^']*' | "[^"]*"                 # 'it''s' matches as two in a row
    | \$([a-z_]+)\$[^\n]*?\$\1\$
    """,
    re.VERBOSE | re.DOTALL,
)
# Up to a semicolon that is not inside a dollar quote.
_STATEMENT = re.compile(r"((?:[^;$]+|\$(\w*)\$(?:[^$]*\$)+?\2\$|\$)+)")


def bare_statements(sql: str) -> list[str]:
    """For comparing only: string literals and quoted names come out in hexadecimal."""
    sql = _COMMENT_OR_LITERAL.sub(_blank_or_encoded, sql)
    for mark in "()[],;=":
        sql = sql.replace(mark, f" {mark} ")
    return [statement.strip() for statement, _ in _STATEMENT.findall(" ".join(sql.split()))]


def _blank_or_encoded(found: re.Match[str]) -> str:
    """Encoded, a literal's spaces and semicolons are safe from the later steps."""
    text = found[0]
    return " " if text[0] in "-/" else f"'{text.encode().hex()}'"
