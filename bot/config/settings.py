"""Reads the host's settings, from the environment or a `.env` file."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    HttpUrl,
    SecretStr,
    UrlConstraints,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bot.config.errors import HostError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
    )

    discord_token: SecretStr = SecretStr("")
    database_url: str = Field("sqlite:///fracas.db", repr=False)
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    commands_per_minute: int = Field(60, ge=1)
    shard_count: int = Field(1, ge=1)
    shard_ids: Annotated[tuple[int, ...], NoDecode] = ()
    """This process runs these shards. Empty means all."""
    backup_dir: Path | None = None
    """None means a folder named backups, beside the database."""
    backup_days: int = Field(7, ge=1, le=3650)
    purge_after_days: int = Field(30, ge=1, le=3650)
    privacy_policy_url: Annotated[HttpUrl, UrlConstraints(max_length=500)] | None = None
    fights_per_server: int = Field(10_000, ge=1)
    open_fights_per_member: int = Field(200, ge=1)
    mib_per_server: int = Field(500, ge=1)
    monthly_mib_per_member: int = Field(50, ge=1)

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(next(iter(fault["loc"]), "shard_ids")).upper()
            raise HostError(
                f"{name} is wrong: {fault['msg'].removeprefix('Value error, ')}."
            ) from None
        except UnicodeDecodeError:
            raise HostError("The file .env is not UTF-8 text. Save it again as UTF-8.") from None
        except OSError as error:
            raise HostError(
                f"The file .env cannot be read: {error.strerror}. Give it to this user."
            ) from None

    @field_validator("discord_token", mode="before")
    @classmethod
    def _bare_token(cls, typed: Any) -> Any:
        if not isinstance(typed, str):
            return typed
        return typed.strip(" \t\r\n\xa0\u200b'\"‘’“”<>").removeprefix("Bot ")

    @field_validator("log_level", mode="before")
    @classmethod
    def _any_case(cls, typed: str) -> str:
        return typed.strip().upper()

    @field_validator("shard_ids", mode="before")
    @classmethod
    def _listed(cls, typed: Any) -> Any:
        return typed.strip("[] ").replace(",", " ").split() if isinstance(typed, str) else typed

    @model_validator(mode="after")
    def _check_shards(self) -> Self:
        if not all(0 <= id_ < self.shard_count for id_ in self.shard_ids):
            raise ValueError("each shard's id is from 0 to SHARD_COUNT − 1")
        return self
