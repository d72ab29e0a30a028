import os
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpjudge import text
from cpjudge.blob import CHUNK_BYTES, Blob
from cpjudge.errors import ProblemError
from cpjudge.text import as_utf8, clean_blob, clean_text, is_clean, read_text_blob

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_every_way_of_saving_gives_the_clean_text(encoding, end):
    for last in (end, ""):
        assert clean_text(f"2{end}{end}8 15 {last}".encode(encoding)) == b"2\n\n8 15 \n"


@pytest.mark.parametrize("data", [b"", b"\n", b"1\n\n", b"\xff\x00\x01\n", b"\0\n"])
def test_clean_bytes_stay(data):
    assert clean_text(data) == data


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_source_loses_its_mark_and_keeps_its_line_ends(encoding):
    assert as_utf8("print(1)\r\n# end".encode(encoding)) == b"print(1)\r\n# end"


def test_bytes_that_are_not_utf8_pass_through():
    assert clean_text(b"\xef\xbb\xbf\xef\xbb\xbfcaf\xe9\r\n") == b"caf\xe9\n"


def test_a_mark_alone_is_an_empty_file():
    assert clean_text(b"\xef\xbb\xbf") == clean_text(b"\xff\xfe") == b""


@given(st.text("\r\n1 \xe9\U0001f600", max_size=120), st.sampled_from(ENCODINGS))
def test_a_stream_is_cleaned_as_the_whole_is(typed, encoding):
    data = typed.encode(encoding)
    whole = clean_text(data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "CHUNK_BYTES", 5)
        assert clean_blob(Blob(data)).read() == whole
        assert is_clean(Blob(data)) == (whole == data)


def test_large_files_stay_on_disk(tmp_path):
    clean = b"123456\n" * CHUNK_BYTES
    (tmp_path / "clean").write_bytes(clean)
    (tmp_path / "windows").write_bytes(clean.decode().replace("\n", "\r\n").encode("utf-16"))
    assert read_text_blob(tmp_path / "clean").path == tmp_path / "clean"
    converted = read_text_blob(tmp_path / "windows")
    assert converted.path is not None
    assert converted.read() == clean


def test_a_pipe_is_read_to_its_end(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=(b"1\r\n2",)).start()
    assert read_text_blob(pipe).read() == b"1\n2\n"


def test_files_that_cannot_be_read_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_DATA_BYTES", 10)
    (tmp_path / "cut").write_bytes("12".encode("utf-16")[:-1])
    (tmp_path / "huge").write_bytes(b"1" * 11)
    for name, fault in {"cut": "UTF-16", "huge": "at most", "gone": "cannot be read"}.items():
        with pytest.raises(ProblemError, match=f"{name}: .*{fault}"):
            read_text_blob(tmp_path / name)
