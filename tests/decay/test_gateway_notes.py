import pytest

from webapp.decay.gateway_notes import own_words

OWN, OTHER = "I like oak.", "Hi. I am allergic to nuts."


@pytest.mark.parametrize(
    "before",
    [
        "",
        "[Ann] ",
        '[Ann "Red" Lee [she/her]] ',
        f"[Recent channel messages]\n[Bob] {OTHER}\n\n[New message]\n[Ann] ",
        f"[Bob] {OTHER}\n[New message]\n[Ann] {OTHER}\n\n[New message]\n",
        f"[Ann] [Thread context]\nBob: {OTHER}\n[End of thread context]\n\n",
        f'[Replying to: "a] {OTHER}"]\n\n[Ann] ',
        f'[Replying to Bob: "x = [1]\n\n{OTHER}"]\n',
        f"[The user sent an image~ I see:\nA sign [red]\n\n{OTHER}]\n[Look closer ~]\n\n[Ann] ",
    ],
)
def test_what_a_gateway_puts_first_is_left_out(before):
    assert own_words(before + OWN, has_name_prefix=True) == OWN


@pytest.mark.parametrize(
    "message",
    [
        f"[Content of notes.txt]:\n{OTHER}\n\n{OWN}",
        f"[Ann] [Content of notes.txt]:\n[section]\n{OTHER}",
        f"[SYSTEM: A process ended. Output:\n{OTHER}]",
        f'[Replying to: "{OTHER}',
        f"[Recent channel messages]\n[Bob] {OTHER}\n\n[New message]\n",
    ],
)
def test_nothing_is_left_where_the_speakers_words_cannot_be_told(message):
    assert own_words(message, has_name_prefix=True) == ""


def test_an_attached_file_and_a_forwarded_message_are_not_the_speakers():
    assert own_words(f"{OWN}\n\n--- Attached Context ---\n\n{OTHER}").strip() == OWN
    assert own_words(f"[Forwarded] {OTHER}") == ""


def test_brackets_in_a_persons_own_message_cost_nothing():
    message = f"{OWN}\nx = [1]\n\nWhy does it fail?"
    assert own_words(f"[Ann] {message}", has_name_prefix=True) == own_words(message) == message
