import json
import locale
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from webapp.domain import EXPERTS
from webapp.errors import StoreError
from webapp.experts.engine import Engine
from webapp.stores.mome import folder as mome_folder
from webapp.stores.mome.folder import id_of, new_record, to_json


def texts(folder, expert="identity"):
    return [record["text"] for record in folder.read(expert)]


def test_reading_creates_nothing(folder):
    assert folder.read("identity") == []
    assert folder.fingerprint() == (None,) * 4
    assert not folder.path.parent.exists()


@pytest.mark.parametrize("expert", EXPERTS)
def test_a_file_of_the_original_is_written_back_byte_for_byte(sample, expert, monkeypatch):
    monkeypatch.setattr(locale, "getencoding", lambda: "UTF-8")
    path = sample.file(expert)
    path.chmod(0o640)
    before, stamp = path.read_bytes(), sample.fingerprint()
    sample.write(expert, [json.loads(to_json(record)) for record in sample.read(expert)])
    assert sample.fingerprint() != stamp
    sample.write(expert, sample.read(expert))
    assert path.read_bytes() == before
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"\ufeff{text}".encode("utf-16-be"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: json.dumps(json.loads(text), separators=(",", ":")).encode(),
    ],
)
def test_other_spellings_are_read_and_left_readable_in_the_locale(sample, saved, monkeypatch):
    monkeypatch.setattr(locale, "getencoding", lambda: "cp1251")
    path = sample.file("identity")
    text = path.read_text("utf-8")
    path.write_bytes(saved(text))
    sample.write("identity", sample.read("identity"))
    assert json.loads(path.read_text("cp1251")) == json.loads(text)


@pytest.mark.parametrize("system", ["cp1251", "latin-1", "UTF-8"])
def test_a_stray_byte_is_refused_in_any_locale_with_the_way_to_convert(sample, system, monkeypatch):
    monkeypatch.setattr(locale, "getencoding", lambda: system)
    sample.file("identity").write_bytes('[{"text": "Живу в Твери"},\n{"text": "caf'.encode() + b'\xe9"}]')
    with pytest.raises(StoreError, match=r"identity\.json .* line 2 is not UTF-8 .* retype"):
        sample.read("identity")
    sample.file("identity").write_bytes('[{"text": "Живу в Твери"}]'.encode("cp1251"))
    with pytest.raises(StoreError, match=r"line 1 is not UTF-8 .*iconv"):
        sample.read("identity")


def test_odd_records_survive_and_gain_what_the_original_needs(sample):
    odd = [
        {"text": '"embedding": [1, 2] \ud83d', "theirs": {"embedding": [1], 'a"embedding': [[2], "]"]}},
        {"id": 7, "text": "b", "embedding": [float("inf")] * 384, "access_count": 3},
    ]
    sample.file("identity").write_text(json.dumps(odd))
    ids = [id_of(record) for record in sample.read("identity")]
    sample.write("identity", sample.read("identity"))
    first, second = json.loads(sample.file("identity").read_bytes())
    assert first == odd[0] | {"id": ids[0], "embedding": [0.0] * 384, "access_count": 0}
    assert second == odd[1]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "not valid JSON"),
        (b'[{"text": "a", "embedding": [0.1, 0.', "not valid JSON"),
        (b'[{"text": "\xcf\xf0"}]', "line 1 is not UTF-8"),
        (b'[{"text": "a", "embedding": [\n1,\n2\n]},\n]', "not valid JSON at line [45]"),
        (b"{}", "not a list"),
        (b'[{"text": 1}]', "record 1 has no text"),
        (b'[{"text": "a", "id": []}]', "id of record 1"),
        (b"[" * 100_000, "nested too deeply"),
        (b'[{"text": "a", "b": ' + b"[" * 99 + b"]" * 99 + b"}]", "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_damage_is_named_and_kept(sample, contents, cause, monkeypatch):
    monkeypatch.setattr(locale, "getencoding", lambda: "UTF-8")
    sample.file("identity").write_bytes(contents)
    with pytest.raises(StoreError, match=rf"identity\.json is damaged: .*{cause}"):
        sample.read("identity")
    assert sample.file("identity").read_bytes() == contents


def test_an_oversized_file_is_refused(sample, monkeypatch):
    monkeypatch.setattr(mome_folder, "MAX_BYTES", 1000)
    with pytest.raises(StoreError, match="larger than"):
        sample.read("identity")


def test_a_half_written_file_is_read_again(sample, monkeypatch):
    path, expected = sample.file("identity"), texts(sample)
    whole = path.read_bytes()
    path.write_bytes(whole[:20_000])
    monkeypatch.setattr("time.sleep", lambda _: path.write_bytes(whole))
    assert texts(sample) == expected


APPEND = """
import sys, pathlib
from webapp.stores.mome.folder import MomeFolder, new_record
folder = MomeFolder(pathlib.Path(sys.argv[1]))
print(flush=True)
for n in range(20):
    with folder.locked():
        folder.write("identity", [*folder.read("identity"), new_record(f"process {n}")])
"""


def test_threads_and_processes_lose_nothing(folder):
    def append(n):
        with folder.locked():
            folder.write("identity", [*folder.read("identity"), new_record(f"thread {n}")])

    with subprocess.Popen([sys.executable, "-c", APPEND, folder.path], stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(append, range(20)))
    assert len(set(texts(folder))) == 40


def test_a_busy_folder_is_reported(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(mome_folder, "LOCK_SECONDS", 0.05)
    with folder.locked(), pytest.raises(StoreError, match="locked by another process"):
        Engine(folder.path, tmp_path, None).store("identity", "Lives in York.")
    assert not folder.file("identity").exists()
