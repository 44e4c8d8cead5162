import stat
import tomllib

import pytest

from webapp.errors import InvalidSettings, SettingsError
from webapp.settings import AddedStore, SettingsFile, defaults


@pytest.fixture
def file(tmp_path):
    return SettingsFile(tmp_path / "settings.toml")


def test_defaults():
    assert defaults().by_name() == {
        "threshold": 0.5, "maxAgeDays": 30, "intervalMs": 86_400_000, "limit": 500,
        "cliPath": "", "dataDir": "", "detector": "auto", "modelDir": "", "ownerIds": "",
        "reportDir": "", "notify": "", "notifyWith": "counts",
        "opinionUrl": "", "opinionModel": "", "opinionKey": "", "opinionContext": 0, "deepSchedule": "off",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("threshold", "0,25", 0.25),
        ("threshold", " .3 ", 0.3),
        ("threshold", "０.２", 0.2),
        ("threshold", "0", 0),
        ("opinionContext", "32k", 32_000),
        ("opinionContext", "8,192", 8_192),
        ("deepSchedule", "On", "on"),
        ("intervalMs", "86,400,000", 86_400_000),
        ("intervalMs", "3.600.000", 3_600_000),
        ("intervalMs", "3\u202f600\u202f000", 3_600_000),
        ("intervalMs", "6h", 21_600_000),
        ("intervalMs", "1h 30m", 5_400_000),
        ("intervalMs", "1,5 Hours", 5_400_000),
        ("intervalMs", "60,000 ms", 60_000),
        ("intervalMs", "3.6e6", 3_600_000),
        ("maxAgeDays", "45 days", 45),
        ("maxAgeDays", "2w", 14),
        ("maxAgeDays", "3 months", 90),
        ("maxAgeDays", "One year, 2 wks and a day", 380),
        ("intervalMs", "every 6 hours", 21_600_000),
        ("intervalMs", "every day", 86_400_000),
        ("intervalMs", "half an hour", 1_800_000),
        ("intervalMs", "Weekly", 604_800_000),
        ("maxAgeDays", "7.0", 7),
        ("limit", "1,000", 1000),
        ("limit", '"20"', 20),
    ],
)
def test_values_mean_what_was_meant(file, name, typed, meant):
    assert file.save({name: typed}).by_name()[name] == meant


@pytest.mark.parametrize("typed", ["~/my stores", '"~/my stores"', "  '{}'  ", "“{}”", r"~/my\ stores"])
def test_paths_mean_what_was_meant(file, tmp_path, typed):
    folder = tmp_path / "my stores"
    folder.mkdir()
    assert file.save({"dataDir": typed.format(folder)}).chosen_data_dir == folder


def test_a_relative_path_is_pinned_when_saved(file, tmp_path, monkeypatch):
    (tmp_path / "stores").mkdir()
    monkeypatch.chdir(tmp_path)
    assert file.save({"dataDir": "stores"}).data_dir == str(tmp_path / "stores")


@pytest.mark.parametrize(
    ("name", "typed", "cause"),
    [
        ("threshold", "-1", "below 0"),
        ("threshold", "nan", "not a number"),
        ("threshold", "1e999", "not a number"),
        ("maxAgeDays", "1.5", "whole"),
        ("maxAgeDays", "-2", "0 or more"),
        ("intervalMs", "59999", "1 minute"),
        ("intervalMs", "31d", "30 days"),
        ("intervalMs", "-6h", "not a length of time"),
        ("intervalMs", "6 moons", "such as 30 minutes"),
        ("maxAgeDays", "3m", "such as 2 weeks or 3 months"),
        ("limit", "0", "from 1"),
        ("limit", "1,5", "whole"),
        ("dataDir", "~/nowhere", "no folder"),
        ("dataDir", "/" + "x" * 5000, "no folder"),
        ("cliPath", __file__, "not executable"),
        ("colour", "red", "no such setting"),
    ],
)
def test_one_bad_value_is_named_and_saves_nothing(file, name, typed, cause):
    with pytest.raises(InvalidSettings) as raised:
        file.save({"limit": "7", name: typed})
    assert cause in raised.value.messages[name]
    assert not file.path.exists()


def test_saving_keeps_comments_and_unknown_keys(file):
    file.path.write_text("# mine\nmax_age_days = 9 # why\ncolour = 'red'\n[later]\nx = 1\n")
    file.save({"maxAgeDays": "10", "limit": "3"})
    text = file.path.read_text()
    assert "# mine" in text
    assert tomllib.loads(text) == {
        "max_age_days": 10,
        "colour": "red",
        "limit": 3,
        "version": 1,
        "later": {"x": 1},
    }
    assert file.unknown_keys() == ["colour", "later"]
    assert stat.S_IMODE(file.path.stat().st_mode) == 0o600


def test_added_stores_share_the_file_with_comments_and_later_settings(file, tmp_path):
    file.path.write_text("# mine\n[[stores]]\nkind = 'k'\nname = 'a'\npath = '~/a'\n# below\n")
    other = AddedStore("k", "b", tmp_path / "$HOME")
    file.add_stores([other])
    saved = file.save({"limit": "3"})
    assert (saved.limit, saved.added) == (3, (AddedStore("k", "a", tmp_path / "a"), other))
    file.remove_stores(["k:a"])
    assert (file.load().added, file.unknown_keys()) == ((other,), [])
    assert {"# mine", "# below"} <= set(file.path.read_text().splitlines())


@pytest.mark.parametrize(
    ("second", "said"),
    [
        ("name = 'b'", r"line 5 \(\[\[stores\]\]\): This store needs a path"),
        ("name = 'b'\npath = 'b'", "line 5 .* must be a full path"),
        ("name = 'a'\npath = '~/b'", "line 5 .* same name or path"),
        ("name = 'b'\npath = '~/b'\nlimit = 3", r"line 9 \(limit = 3\): Move this setting above"),
    ],
)
def test_a_damaged_store_is_named_by_its_line(file, second, said):
    file.path.write_text(
        f"[[stores]]\nkind = 'k'\nname = 'a'\npath = '~/a'\n[[stores]]\nkind = 'k'\n{second}\n"
    )
    with pytest.raises(SettingsError, match=said):
        file.load()


def test_blank_means_the_default(file):
    file.save({"limit": "3"})
    assert file.save({"limit": " "}).limit == 500


def test_a_save_that_fails_leaves_the_old_file(file, monkeypatch):
    file.save({"limit": "3"})

    def full_disk(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(SettingsError, match="No space"):
        file.save({"limit": "4"})
    assert file.load().limit == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(file, encoding):
    file.path.write_bytes('threshold\xa0=\xa0"0,2"\r\nintervalMs = "6h"\r\n'.encode(encoding))
    assert (file.load().threshold, file.load().interval_ms) == (0.2, 21_600_000)


@pytest.mark.parametrize(
    ("second_line", "cause"),
    [
        (b"limit = ", "Invalid value"),
        (b"limit = 0", "from 1"),
        (b"limit = 1.125", "whole"),
        (b"limit = true", "number"),
        (b'dataDir = "C:\\Users\\me"', "single quotes"),
        (b"# caf\xe9", "UTF-8"),
        (b"version = 2", "Upgrade"),
    ],
)
def test_a_damaged_file_names_the_line_and_is_kept(file, second_line, cause):
    damaged = b"threshold = 1\n" + second_line + b"\n"
    file.path.write_bytes(damaged)
    with pytest.raises(SettingsError, match=f"line 2 .*{cause}"):
        file.save({"threshold": "2"})
    assert file.path.read_bytes() == damaged


SECRETS = {
    "notify": "slack://s3cret/a/b, mailto://me:s3cret@example.com?to=a@x.org,b@x.org",
    "opinionKey": "s3cret",
}


def test_saving_a_mask_keeps_its_secret(file):
    saved = file.save(SECRETS)
    shown = saved.shown()
    assert "s3cret" not in f"{shown} {saved!r}"
    assert file.save({name: shown[name] for name in SECRETS}) == saved
    edited = file.save({"notify": f"json://example.com {shown['notify'].split()[1]}"})
    assert edited.addresses == ["json://example.com", "mailto://me:s3cret@example.com?to=a@x.org,b@x.org"]
    assert file.save({"opinionKey": ""}).opinion_key == ""


@pytest.mark.parametrize(
    ("name", "typed", "cause"),
    [
        ("notify", "slack://••••0000", "fits nothing saved"),
        ("notify", "s3cret", "starts with its service"),
        ("opinionKey", "••••••••s3cret", "fits nothing saved"),
        ("opinionKey", "s3cret\nkey", "no spaces"),
        ("opinionUrl", "https://me:s3cret@example.com/v1", "opinionKey"),
        ("opinionUrl", "localhost:11434", "web address"),
        ("opinionUrl", "http://localhost:port", "web address"),
        ("slack://s3cret?channel", "x", "no such setting"),
    ],
)
def test_a_refusal_quotes_no_secret_and_keeps_the_saved_ones(file, name, typed, cause):
    saved = file.save(SECRETS)
    with pytest.raises(InvalidSettings, match=cause) as raised:
        file.save({name: typed})
    assert ("s3cret" in str(raised.value), file.load()) == (False, saved)


@pytest.mark.parametrize(
    "line", ['notify = "slack://s3cret', "opinion_key = s3cret", "s3cret", "apiKey = s3cret"]
)
def test_a_damaged_line_is_named_without_its_secret(file, line):
    file.path.write_text(f"limit = 1\n{line}\n")
    with pytest.raises(SettingsError, match="line 2") as raised:
        file.load()
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("typed", ["http://localhost:11434", "http://localhost:11434/v1/chat/completions/"])
def test_an_endpoint_means_its_base(file, typed):
    assert file.save({"opinionUrl": typed}).opinion_url == "http://localhost:11434/v1"


def test_the_command_masks_secrets_and_checks_addresses(gc, workspace):
    done = gc("settings", "notify=json://example.com/s3cret", "opinionKey=s3cret", as_json=False)
    refused = gc("settings", "notify=pigeon://s3cret", status=1)
    assert "does not know this service" in refused["error"]
    assert "s3cret" not in f"{done.stdout}{refused}{gc('settings')}{workspace.log.latest(9)}"
    assert workspace.settings().addresses == ["json://example.com/s3cret"]
