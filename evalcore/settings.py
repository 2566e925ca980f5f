"""Settings, from the environment or `.streamlit/secrets.toml`, for pages and commands alike."""

import ipaddress
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo

import platformdirs
import tzlocal
from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, InitSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from evalcore import debug_log
from evalcore.errors import InputError

_WHERE = "in the environment or in .streamlit/secrets.toml"


def _variable(field: str) -> str:
    return field.upper() if field.startswith(("supabase_", "openai_")) else f"EVALCORE_{field.upper()}"


def is_loopback(host: str) -> bool:
    """Whether only this machine can use the name or address, so that nobody need sign in."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def secrets_files() -> list[Path]:
    """Where settings may be written down; the later file wins."""
    return [folder / ".streamlit" / "secrets.toml" for folder in (Path.home(), Path.cwd())]


def _secrets() -> dict[str, Any]:
    values: dict[str, Any] = {}
    for path in secrets_files():
        if path.is_file():
            try:
                text = path.read_text(encoding="utf-8-sig")
                written = tomllib.loads(text)
            except (OSError, ValueError) as error:
                raise InputError(
                    f"{path} cannot be read: {error}.", 'Save it as UTF-8, one NAME = "value" a line.'
                ) from None
            values |= _supabase_connection(written) | written
            _refuse_misplaced(written, path, text)
    return values


def _supabase_connection(written: dict[str, Any]) -> dict[str, Any]:
    """Takes the URL and the key out of Streamlit's own form, [connections.supabase]."""
    match written:
        case {"connections": {"supabase": dict(table)}}:
            names = {name: f"SUPABASE_{name.upper().removeprefix('SUPABASE_')}" for name in table}
            return {full: table.pop(name) for name, full in names.items() if full in _variables()}
    return {}


def _refuse_misplaced(table: dict[str, Any], path: Path, text: str, heading: str = "") -> None:
    """A misplaced or misspelt setting would count as unset, which may show every organisation."""
    for name, value in table.items():
        if isinstance(value, dict):
            _refuse_misplaced(value, path, text, f"{heading}.{name}".lstrip("."))
        elif heading and (name in _variables() or heading.lower() == "evalcore"):
            raise InputError(
                f"{_place(name, path, text)} stands under [{heading}], where it is not read.",
                "Move that line above the file's first [heading], under the setting's full name.",
            )
        elif name.upper().startswith("EVALCORE_") and name not in _variables():
            [nearest] = get_close_matches(name.upper(), _variables(), n=1, cutoff=0)
            raise InputError(
                f"{_place(name, path, text)} is not a setting.", f"Write {nearest}, or remove it."
            )


def _place(name: str, path: Path, text: str) -> str:
    setting = re.compile(rf"[^#]*\b{re.escape(name)}\b")
    numbers = [number for number, line in enumerate(text.splitlines(), 1) if setting.match(line)]
    return f"{path}, line {max(numbers, default=1)}: {name}"


def _variables() -> list[str]:
    return [_variable(field) for field in Settings.model_fields]


def _machine_zone() -> ZoneInfo:
    try:
        return tzlocal.get_localzone()
    except (LookupError, ValueError):
        raise InputError(
            "This machine's time zone has no known name.",
            f"Set EVALCORE_TIMEZONE to one such as Europe/Amsterdam, {_WHERE}.",
        ) from None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        frozen=True,
        alias_generator=_variable,
        case_sensitive=True,
        extra="ignore",
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        hide_input_in_errors=True,
    )

    supabase_url: str | None = Field(default=None, repr=False)
    supabase_key: SecretStr | None = None
    database_url: SecretStr | None = None
    org_id: str | None = None
    timezone: ZoneInfo = Field(default_factory=_machine_zone)
    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("evalcore", appauthor=False))
    history_limit: int = Field(default=15, ge=0, le=1000)
    debug_log: Path | None = None

    agent: str | None = Field(default=None, repr=False)
    agent_token: SecretStr | None = None
    agent_has_no_side_effects: bool = False
    documents: Path | None = None

    model: str | None = None
    embedding_model: str | None = None
    openai_api_key: SecretStr | None = None
    openai_base_url: str | None = Field(default=None, repr=False)

    sign_in: Literal["oidc", "proxy", "off"] | None = None
    user_header: str = "X-Forwarded-Email"
    analysts: str | None = None
    viewers: str | None = None
    emails_are_verified: bool = False

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, InitSettingsSource(settings_cls, _secrets())

    @field_validator("*", mode="before")
    @classmethod
    def _not_empty(cls, value: Any) -> Any:
        if isinstance(value, str) and not value.strip():
            raise ValueError("it is empty")
        return value

    @model_validator(mode="after")
    def _url_and_key_together(self) -> Self:
        if (self.supabase_url is None) != (self.supabase_key is None):
            given, missing = ("URL", "KEY") if self.supabase_url else ("KEY", "URL")
            raise InputError(
                f"SUPABASE_{given} is set but SUPABASE_{missing} is not.", f"Set both {_WHERE}, or neither."
            )
        return self

    def as_environment(self) -> dict[str, str]:
        """These settings as environment variables, for a process that must act alike."""
        return {
            _variable(name): value.get_secret_value() if isinstance(value, SecretStr) else str(value)
            for name, value in self
            if value is not None and name in self.model_fields_set
        }


def load_settings(**overrides: Any) -> Settings:
    """Read the settings, and start the debug log if they name one. A keyword such as `org_id=` goes first."""
    if unknown := sorted(overrides.keys() - Settings.model_fields.keys()):
        raise InputError(
            f"{unknown[0]} is not a setting.", f"Use one of: {', '.join(Settings.model_fields)}."
        )
    try:
        settings = Settings(**{_variable(name): value for name, value in overrides.items()})
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ")
        raise InputError(
            f"The setting {first['loc'][0]} is not usable: {reason}.", f"Correct or remove it {_WHERE}."
        ) from None
    if settings.debug_log:
        debug_log.switch_on(settings.debug_log)
    return settings
