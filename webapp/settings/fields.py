"""The settings, each with its name and help."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from webapp import display
from webapp.files import from_environment, user_path
from webapp.settings import checks, hermes_homes, secrets, typed

Value = float | int | str
DETECTORS = ("auto", "model", "basic")
_ADVANCED, _DELIVERY, _OPINION = "Advanced", "Advanced: delivery", "Advanced: your own model server"


@dataclass(frozen=True)
class AddedStore:
    """A store that is read only once the person has added it."""

    kind: str
    name: str
    path: Path

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.name}"


@dataclass(frozen=True)
class Settings:
    threshold: float
    max_age_days: int
    interval_ms: int
    limit: int
    cli_path: str
    data_dir: str
    detector: str
    model_dir: str
    owner_ids: str
    report_dir: str
    notify: str = field(repr=False)
    notify_with: str
    opinion_url: str
    opinion_model: str
    opinion_key: str = field(repr=False)
    opinion_context: int
    deep_schedule: str
    added: tuple[AddedStore, ...] = ()
    hosts_dir: Path | None = None
    """Not in the file. The demo sets it, so that the real LibreFang and Hermes stores are not read."""

    @property
    def librefang_home(self) -> Path:
        if self.hosts_dir:
            return self.hosts_dir / "librefang"
        return from_environment("LIBREFANG_HOME") or Path.home() / ".librefang"

    @property
    def hermes_home(self) -> Path:
        return self.hosts_dir / "hermes" if self.hosts_dir else hermes_homes.main_home()

    @property
    def interval(self) -> timedelta:
        return timedelta(milliseconds=self.interval_ms)

    @property
    def chosen_data_dir(self) -> Path | None:
        return user_path(self.data_dir) if self.data_dir else from_environment("MNEMON_DATA_DIR")

    @property
    def cli(self) -> Path | None:
        return user_path(self.cli_path) if self.cli_path else None

    @property
    def report_folder(self) -> Path | None:
        return user_path(self.report_dir) if self.report_dir else None

    @property
    def owners(self) -> tuple[str, ...]:
        return tuple(self.owner_ids.split())

    @property
    def addresses(self) -> list[str]:
        return secrets.split_addresses(self.notify)

    def by_name(self) -> dict[str, Value]:
        """Includes secrets. Use `shown` for anything that a person sees."""
        return {name: getattr(self, setting.attribute) for name, setting in FIELDS.items()}

    def shown(self) -> dict[str, Value]:
        return {
            name: mask(str(value)) if (mask := FIELDS[name].mask) else value
            for name, value in self.by_name().items()
        }

    def in_words(self) -> dict[str, str]:
        """`shown`, as a person would type it: 6 hours, and not 21600000."""
        return {name: FIELDS[name].in_words(value) for name, value in self.shown().items()}


@dataclass(frozen=True)
class Field:
    name: str
    title: str
    help: str
    parse: Callable[[str], Value]
    check_path: Callable[[str], str] | None = None
    """Checks that a path exists. It runs only on saving, so an unplugged drive does not break loading."""
    choices: tuple[str, ...] = ()
    section: str = ""
    example: str = ""
    mask: Callable[[str], str] | None = None
    """Set for a secret."""
    in_words: Callable[[Value], str] = str
    """The value as a person would type it."""

    @property
    def attribute(self) -> str:
        """Its name on `Settings`: `max_age_days` for `maxAgeDays`."""
        return re.sub("([A-Z])", r"_\1", self.name).lower()

    def accept(self, text: str, saved: Value) -> Value:
        if self.mask:
            text = secrets.unmask_addresses(text, str(saved))
            if secrets.MASK[0] in text:
                raise ValueError("Part of this is a mask that fits nothing saved. Type that part in full.")
        value = self.parse(text)
        return self.check_path(str(value)) if self.check_path and value else value


FIELDS = {
    setting.name: setting
    for setting in (
        Field(
            "threshold",
            "Fading threshold",
            "Some stores give each memory a strength, which falls while it is not used. Below this, it is "
            "flagged as faded. That never causes a purge.",
            checks.threshold,
        ),
        Field(
            "maxAgeDays",
            "Idle after",
            "After this many days, an unused memory is flagged as idle, and a to-do as old. That never "
            "causes a purge. You can also type 2 weeks or 3 months.",
            checks.max_age_days,
        ),
        Field(
            "intervalMs",
            "Inspection interval",
            "The time between scheduled inspections, which only report. Type 30 minutes, 6 hours, 7 days or "
            "a number of milliseconds.",
            checks.interval_ms,
            in_words=lambda value: display.duration(timedelta(milliseconds=int(value))),
        ),
        Field(
            "limit",
            "Findings per store",
            "The most findings listed for one store, best first. Every memory is still inspected.",
            checks.limit,
        ),
        Field(
            "cliPath",
            "Mnemon's executable",
            "If you give the path of the mnemon program, it makes the changes to Mnemon stores wherever it "
            "can. Otherwise we write to their databases directly.",
            typed.path,
            checks.executable,
        ),
        Field(
            "dataDir",
            "Data dir",
            "The folder that holds your Mnemon stores. If empty, it is $MNEMON_DATA_DIR or ~/.mnemon.",
            typed.path,
            checks.folder,
        ),
        Field(
            "detector",
            "Detector",
            "What finds outdated memories. “model” runs small models on this machine. “basic” needs none, "
            "and finds much less. “auto” uses the models whenever they are here.",
            checks.one_of(*DETECTORS),
            choices=DETECTORS,
            section=_ADVANCED,
        ),
        Field(
            "modelDir",
            "Model folder",
            "On a machine with no network, the folder that you copied the detector's models to.",
            typed.path,
            checks.folder,
            section=_ADVANCED,
        ),
        Field(
            "ownerIds",
            "Your chat accounts",
            "If several people talk to your agent, the accounts that are you. Everyone else's memories are "
            "kept apart. If you use LibreFang, run “mnemon-gc install librefang” again after a change.",
            typed.word_list,
            section=_ADVANCED,
            example="telegram:123456789",
        ),
        Field(
            "reportDir",
            "Report folder",
            "Each scheduled report is also saved here as HTML and JSON, memory text included.",
            typed.path,
            checks.writable_folder,
            section=_DELIVERY,
        ),
        Field(
            "notify",
            "Notification addresses",
            "Told when a scheduled inspection has news or fails. Apprise addresses, with spaces between.",
            secrets.parse_addresses,
            section=_DELIVERY,
            example="mailto://user:password@example.com",
            mask=secrets.mask_addresses,
        ),
        Field(
            "notifyWith",
            "A notice holds",
            "With “counts” it has no memory text. “text” adds the first few new findings.",
            checks.one_of("counts", "text"),
            choices=("counts", "text"),
            section=_DELIVERY,
        ),
        Field(
            "opinionUrl",
            "Server address",
            "An OpenAI-compatible server that gives a second opinion on doubtful pairs, and reads whole "
            "stores if you ask it to. Text leaves this machine unless the server runs here.",
            checks.endpoint,
            section=_OPINION,
            example="http://localhost:11434/v1",
        ),
        Field(
            "opinionModel",
            "Model",
            "The model's name on that server. Its answer changes a finding, and never marks or purges.",
            typed.unquote,
            section=_OPINION,
        ),
        Field(
            "opinionKey",
            "API key",
            "Sent only to that server. A local one rarely needs it.",
            secrets.parse_key,
            section=_OPINION,
            mask=secrets.mask_key,
        ),
        Field(
            "opinionContext",
            "Context window",
            "How many tokens the model can take, such as 32k. It sets how much a deep inspection sends at "
            "a time. With 0, we guess.",
            checks.context_tokens,
            section=_OPINION,
        ),
        Field(
            "deepSchedule",
            "Scheduled deep inspections",
            "When on, each scheduled inspection has that server read what is new or changed in any store.",
            checks.one_of("off", "on"),
            choices=("off", "on"),
            section=_OPINION,
        ),
    )
}
