"""Reference facts from templates: the same sentence with another value and no word of change."""

import random

from training.examples import Example

_NAMES = {
    "first": "Ada, Bruno, Chiara, Dmitri, Elif, Farid, Greta, Hiro, Imani, Jonas, Kavya, Lionel, Mei, Oscar",
    "last": (
        "Abara, Brandt, Castellan, Dufresne, Eklund, Hale, Ito, Kowal, Marchetti, Novak, Osei, Quill, Rao"
    ),
    "quality": "Amber, Broken, Crimson, Distant, Golden, Hollow, Iron, Northern, Quiet, Royal, Silver, Wild",
    "thing": "Arrow, Bridge, Crown, Garden, Harbour, Lantern, Meadow, Mirror, River, Signal, Tower, Voyage",
    "trade": "Motors, Records, Systems, Airways, Press, Studios, Bank, Group, Games, Foundation",
    "city": "Oslo, Lima, Kyoto, Dublin, Cairo, Boston, Naples, Mumbai, Vienna, Perth, Lagos, San Diego, Lyon",
    "country": (
        "Peru, Japan, Norway, Egypt, Canada, India, New Zealand, Italy, Kenya, the Netherlands, Poland"
    ),
    "continent": "Africa, Asia, Europe, Oceania, South America, North America, Antarctica",
    "language": "French, Hindi, Swedish, Korean, Arabic, English, Portuguese, Greek, Dutch, Hebrew",
    "sport": "rugby, ice hockey, cricket, tennis, baseball, handball, basketball, rowing, golf",
    "position": "goalkeeper, striker, pitcher, winger, point guard, scrum half, defender, catcher",
    "faith": "Buddhism, Islam, Judaism, Hinduism, the Lutheran Church, Sikhism, Methodism",
    "style": "jazz, punk rock, reggae, opera, techno, folk, hip hop, soul",
    "job": "architect, journalist, surgeon, diplomat, actor, chemist, judge, painter",
}
_COMPOUNDS = {
    "person": ("{first} {last}",),
    "work": ("The {quality} {thing}", "{quality} {thing}", "{thing} of {city}"),
    "firm": ("{last} {trade}", "{quality} {thing} {trade}"),
    "school": ("University of {city}", "{last} College", "{city} Polytechnic"),
    "land": ("{quality} {thing} Islands", "the Republic of {last}", "{last} Province"),
}
# For each kind of subject: sentences about it, each with the kind of its one value.
_FACTS = {
    "person": (
        ("{} was born in {}", "city"),
        ("{} died in {}", "city"),
        ("{} is based in {}", "city"),
        ("{} is married to {}", "person"),
        ("{} works for {}", "firm"),
        ("{} plays as a {}", "position"),
        ("{} competes in {}", "sport"),
        ("{} belongs to the faith of {}", "faith"),
        ("The alma mater of {} is {}", "school"),
        ("The occupation of {} is {}", "job"),
        ("The musical style of {} is {}", "style"),
        ("The native language of {} is {}", "language"),
    ),
    "work": (
        ("{} was written by {}", "person"),
        ("{} was recorded by {}", "person"),
        ("{} was designed by {}", "person"),
        ("{} was built by {}", "firm"),
        ("{} was made in {}", "country"),
        ("{} was first published in {}", "language"),
        ("The director of {} is {}", "person"),
        ("The network that first aired {} is {}", "firm"),
    ),
    "firm": (
        ("{} was started by {}", "person"),
        ("{} was established in {}", "city"),
        ("{} is owned by {}", "firm"),
        ("{} is linked with {}", "sport"),
        ("The head office of {} is in {}", "city"),
        ("The chair of {} is {}", "person"),
        ("The coach of {} is {}", "person"),
    ),
    "land": (
        ("{} lies in {}", "continent"),
        ("The capital of {} is {}", "city"),
        ("The leader of {} is {}", "person"),
        ("The state language of {} is {}", "language"),
    ),
}


def _invent(kind: str, rng: random.Random) -> str:
    if kind in _NAMES:
        return rng.choice(_NAMES[kind].split(", "))
    return rng.choice(_COMPOUNDS[kind]).format(**{part: _invent(part, rng) for part in _NAMES})


def _two(kind: str, rng: random.Random) -> tuple[str, str]:
    while (one := _invent(kind, rng)) == (other := _invent(kind, rng)):
        pass
    return one, other


def _say(frame: str, subject: str, value: str) -> str:
    text = frame.format(subject, value)
    return f"{text[0].upper()}{text[1:]}."


def invented(count: int, rng: random.Random) -> list[Example]:
    """`count` changes, each with one look-alike: another subject, or another fact about the same one."""
    found = []
    for kind in rng.choices(list(_FACTS), [len(facts) for facts in _FACTS.values()], k=count):
        (frame, value), (other_frame, other_value) = rng.sample(_FACTS[kind], 2)
        (subject, other_subject), (was, now) = _two(kind, rng), _two(value, rng)
        old = _say(frame, subject, was)
        hard_negatives = (
            _say(frame, other_subject, rng.choice((was, now))),
            _say(other_frame, subject, _invent(other_value, rng)),
        )
        found.append(Example(old, _say(frame, subject, now), "superseded"))
        found.append(Example(old, rng.choice(hard_negatives), "compatible"))
    return found
