"""Saving settings, and saying beforehand what a value would do."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from webapp import display, stores
from webapp.errors import InvalidSettings, Refused
from webapp.governance.all_stores import read_stores
from webapp.governance.inspection import delivery, schedule, second_opinion
from webapp.governance.inspection.deep import server
from webapp.governance.inspection.deep.preview import preview
from webapp.governance.workspace import Workspace
from webapp.models.catalog import FAMILIES
from webapp.models.folder import ModelFolder
from webapp.outbound import notices
from webapp.settings import Settings
from webapp.state.log import Event


def save(workspace: Workspace, typed: Mapping[str, str]) -> Settings:
    before = workspace.settings_file.load()
    proposed = workspace.settings_file.preview(typed)
    for name in ("cliPath", "notify"):  # These can be checked only by trying them.
        if proposed.by_name()[name] != before.by_name()[name]:
            _DESCRIBERS[name](proposed)
    saved = workspace.settings_file.save(typed)
    if changed := [name for name, value in saved.by_name().items() if value != before.by_name()[name]]:
        workspace.log.add(Event(workspace.now(), workspace.via, "settings", note=", ".join(changed)))
    return saved


def send_test(workspace: Workspace, name: str, typed: Mapping[str, str]) -> str:
    """Tries `notify` or `opinionUrl` with values that need not be saved yet. It sends no memory text."""
    if workspace.is_demo:
        raise Refused("The demo sends nothing. Test this once your own stores are shown.")
    settings = workspace.settings_file.preview(typed)
    return delivery.send_test(settings) if name == "notify" else second_opinion.send_test(settings)


def consequence(workspace: Workspace, name: str, typed: str) -> str:
    """What one setting would mean with this value. Raises InvalidSettings if it cannot be saved."""
    settings = workspace.settings_file.preview({name: typed})
    if name == "intervalMs":
        due = schedule.next_due(workspace, settings.interval)
        every = display.duration(settings.interval)
        every = every.removeprefix("1 ") if every.count(" ") == 1 else every
        return f"Every {every}, next {display.upcoming(due, workspace.now())}."
    if name == "dataDir" and workspace.data_dir and not workspace.is_demo:
        override = f"This server was started with --data-dir {workspace.data_dir}, which wins."
        return f"{_DESCRIBERS[name](settings)} {override}"
    if name in _DESCRIBERS:
        return _DESCRIBERS[name](settings)
    if name == "ownerIds":
        return _owner_consequence(workspace, settings)
    if name == "deepSchedule":
        return _deep_schedule_consequence(workspace, settings)
    states = [replace(state, settings=settings) for state in read_stores(workspace).states]
    if name == "threshold":
        return f"{_memories_are(sum(s.faded_count for s in states))} below this."
    if name == "maxAgeDays":
        idle = sum(s.idle_count for s in states)
        return f"{_memories_are(idle)} unused for more than {display.count(settings.max_age_days, 'day')}."
    total = sum(len(s.open_findings) for s in states)
    left_off = total - sum(len(s.listed_findings) for s in states)
    return f"{display.count(total, 'open finding')}, {f'{left_off:,}' if left_off else 'none'} left off."


def _memories_are(number: int) -> str:
    return f"{display.count(number, 'memory')} {'is' if number == 1 else 'are'}"


def _owner_consequence(workspace: Workspace, settings: Settings) -> str:
    memories = (memory for s in read_stores(workspace).states for memory in s.snapshot.memories.values())
    others = sorted({memory.peer for memory in memories} - {"", *settings.owners})
    return f"Kept apart from yours: {display.some(others)}." if others else "Nobody else has memories here."


def _deep_schedule_consequence(workspace: Workspace, settings: Settings) -> str:
    if settings.deep_schedule == "off":
        return "Whole stores are sent only when you start a deep inspection."
    try:
        first = preview(workspace, read_stores(workspace).states).sentence
    except Refused as refusal:
        return str(refusal)
    return f"With the saved server, the next run is deep. {first} Later runs send whatever has changed."


def _model_dir_consequence(settings: Settings) -> str:
    folder = ModelFolder.at(settings.model_dir)
    present = " and ".join(family.name for family in FAMILIES if folder.has(family))
    return f"The {present} models are in {folder.root}." if present else f"No models in {folder.root} yet."


def _detector_consequence(settings: Settings) -> str:
    if settings.detector == "basic":
        return "Nothing is downloaded, and no model is run."
    folder = ModelFolder.at(settings.model_dir)
    missing = ", ".join(f"{each.name} ({each.megabytes:,} MB)" for each in FAMILIES if not folder.has(each))
    if missing and folder.is_user_cache:
        return f"Fetched from huggingface.co when a store needs them: {missing}."
    return f"Missing from the model folder: {missing}." if missing else "Runs offline: all models are here."


def _folder_consequence(settings: Settings) -> str:
    if settings.report_folder is None:
        return "Not set: reports stay in Mnemon GC."
    return f"Two files for each scheduled report go to {settings.report_folder}, and are never removed."


def _notify_consequence(settings: Settings) -> str:
    try:
        services = [notices.service_name(address) for address in settings.addresses]
    except ValueError as error:
        raise InvalidSettings({"notify": str(error)}) from None
    return f"Notices go to {', '.join(services)}." if services else "Not set: nobody is told."


def _notice_text_consequence(settings: Settings) -> str:
    if settings.notify_with == "text":
        return "Memory text leaves this machine with each notice."
    return "Counts, store names and the cause of a failure."


def _endpoint_consequence(settings: Settings) -> str:
    if not settings.opinion_url:
        return "Off: no pair is sent anywhere."
    endpoint = second_opinion.endpoint_of(settings)
    pairs = f"up to {second_opinion.MOST_PER_INSPECTION} doubtful pairs"
    if settings.deep_schedule == "on":
        pairs += ", and each scheduled one all unread memories,"
    if endpoint.is_local:
        return f"Each inspection sends {pairs} to a server on this machine."
    unencrypted = ", unencrypted" if not endpoint.is_encrypted else ""
    return f"Memory text leaves this machine: each inspection sends {pairs} to {endpoint.host}{unencrypted}."


_DESCRIBERS: dict[str, Callable[[Settings], str]] = {
    **{name: describe for kind in stores.KINDS.values() for name, describe in kind.settings.items()},
    "detector": _detector_consequence,
    "modelDir": _model_dir_consequence,
    "reportDir": _folder_consequence,
    "notify": _notify_consequence,
    "notifyWith": _notice_text_consequence,
    "opinionUrl": _endpoint_consequence,
    "opinionModel": lambda settings: "" if settings.opinion_model else "No pair is sent until one is named.",
    "opinionContext": lambda settings: f"Pages will fit in {server.context_tokens(settings):,} tokens.",
    "opinionKey": lambda settings: "Kept in a file that only you can read." if settings.opinion_key else "",
}
