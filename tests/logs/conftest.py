import pytest


@pytest.fixture(params=["bare", "indexed"])
def logs(request, team):
    """The team through each transport, with and without the optional indexes, since the SQL then differs."""
    status = team.connect().status()
    indexes = status.missing_indexes if request.param == "indexed" else []
    for index in indexes:
        for statement in index.statements(status.trigram_schema):
            team.sql(statement.replace(" concurrently", ""))
    yield team
    for index in indexes:
        team.sql(f"drop index {index.name}")
