"""No line of the secrets file goes unread without a word."""

import pytest

from evalcore.errors import InputError
from evalcore.settings import load_settings


@pytest.fixture
def read(tmp_path, monkeypatch):
    file = tmp_path / "secrets.toml"
    monkeypatch.setattr("evalcore.settings.secrets_files", lambda: [file])

    def read(*lines):
        file.write_text("\n".join(lines))
        return load_settings()

    return read


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["[auth]", 'client_id = "x"', 'EVALCORE_ORG_ID = "hunter2"'], r"line 3: EVALCORE_ORG_ID .* \[auth]"),
        (["[auth.google]", 'OPENAI_BASE_URL = "hunter2"', "# OPENAI_BASE_URL"], r"line 2: .* \[auth.google]"),
        (["[connections.supabase]", 'EVALCORE_ORG_ID = "hunter2"'], "line 2: EVALCORE_ORG_ID"),
        (['EVALCORE_ORGID = "hunter2"'], "line 1: EVALCORE_ORGID is not a setting. Write EVALCORE_ORG_ID"),
        (["[evalcore]", 'org_id = "hunter2"'], r"line 2: org_id .* \[evalcore]"),
        (['evalcore_org_id = "hunter2"'], "Write EVALCORE_ORG_ID"),
    ],
)
def test_a_misplaced_or_misspelt_setting_is_refused_by_its_line(read, lines, said):
    with pytest.raises(InputError, match=said) as caught:
        read(*lines)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("names", [("SUPABASE_URL", "SUPABASE_KEY"), ("url", "key")])
def test_streamlits_form_of_a_supabase_connection_is_read(read, names):
    table = ["[connections.supabase]", f'{names[0]} = "https://a.test"', f'{names[1]} = "k"', 'ttl = "1m"']
    settings = read('OTHER_APP = "x"', *table)
    assert (settings.supabase_url, settings.supabase_key.get_secret_value()) == ("https://a.test", "k")
    assert read('SUPABASE_URL = "https://b.test"', *table).supabase_url == "https://b.test"
