"""One statement, analysed for its subject and for words of change, doubt and denial."""

import re
from functools import cached_property
from itertools import dropwhile, islice, pairwise

from webapp.detect.language import lexicon
from webapp.detect.language.lexicon import Role
from webapp.detect.language.terms import Kind, Term, is_content, kind_of, roles_of
from webapp.text.statements import Statement
from webapp.text.tokens import fold, is_cyrillic, is_han, tokens

_CLAUSE_ENDS = frozenset(",;:()—–|")
_PAST_TENSE = re.compile(r"[a-z]{2,}[^e]ed|was|were|[а-я]{3,}[аеиоуяы]л[аи]?|了")
_YEAR = re.compile(r"(19|20)\d\d(-.*)?|q[1-4]|月")
_OPENERS = lexicon.words("i we just also recently finally then successfully")
_LONGEST_LABEL, _BRIEF = 14, 300
_FROM, _TO = lexicon.words("from 从 由 с со из"), lexicon.words("to into onto 到 为 成 至 на в до")
_REPLACED = lexicon.words("replaced swapped заменили заменил заменила 把 将")
_NOW = lexicon.words("now nowadays currently current these days new")
_WITH = lexicon.words("with by for на")
_INSTEAD = lexicon.words("instead rather replaces replacing вместо 取代 代替")


class ParsedStatement:
    """`tokens`, `words`, `roles` and `clauses` run in parallel. `terms` are the tokens that have no role."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.all_tokens = tokens = statement.tokens()
        roles = roles_of(tokens)
        # Leave out the reason after "because". Its words would be taken for part of the fact.
        cause = next((i for i, role in enumerate(roles) if role is Role.CAUSE and i > 2), len(roles))
        self.tokens, self.roles = tokens[:cause], roles[:cause]
        self.words = [token.word for token in self.tokens]
        self.body = self._after_label()
        in_latin_text = not any(is_han(token.word) or is_cyrillic(token.word) for token in tokens)
        self.clauses: list[int] = []
        self.terms: list[Term] = []
        clause = 0
        for index, (token, role) in enumerate(zip(self.tokens, self.roles, strict=True)):
            clause += token.word in _CLAUSE_ENDS
            self.clauses.append(clause)
            if role is None:
                kind = kind_of(token, index in (0, self.body), in_latin_text)
                self.terms.append(Term(token, kind, index, clause))
        # In "API port: 8080" the label is part of the fact. Before a whole clause, it is only the subject.
        said = [term for term in self.terms if term.index >= self.body]
        self.label = self.terms[: -len(said)] if len(self.tokens) - self.body > 2 and said else []
        self.terms = self.terms[len(self.label) :]
        self.stems = {term.stem for term in self.terms}
        self.subject = self._subject_stems()
        self.announces_change = self.has(Role.CHANGE, Role.END)

    def has(self, *roles: Role) -> bool:
        return any(role in roles for role in self.roles)

    def first(self, *roles: Role) -> int | None:
        return next((index for index, role in enumerate(self.roles) if role in roles), None)

    @property
    def clause_texts(self) -> dict[int, str]:
        """The folded text of each clause, by its number."""
        spans: dict[int, tuple[int, int]] = {}
        for token, clause in zip(self.tokens, self.clauses, strict=True):
            spans[clause] = spans.get(clause, (token.start,))[0], token.end
        return {clause: fold(self.statement.words(span)) for clause, span in spans.items()}

    def terms_in(self, positions: range) -> list[Term]:
        return [term for term in self.terms if term.index in positions]

    def word_before(self, term: Term) -> str:
        return self.word_at(term.index - 1)

    @property
    def hints_at_change(self) -> bool:
        return self.has(Role.HISTORY) or any({t.word, t.stem} & lexicon.HINTS for t in self.all_tokens)

    @property
    def denied(self) -> list[Term]:
        """The terms of the first clause that names a thing and then says "not" or "no longer" of it."""
        for before, term in pairwise(self.terms):
            is_denied = self.roles[term.index - 1] is Role.NEGATION or self.word_before(term) == "longer"
            if is_denied and before.clause == term.clause:
                return [other for other in self.terms if other.clause == term.clause]
        return []

    @property
    def is_brief(self) -> bool:
        """Its whole memory is a sentence or a few."""
        return len(self.statement.source) <= _BRIEF

    @property
    def is_correction(self) -> bool:
        """Short, and ending in the former value: "The port is 90, not 80"."""
        is_one_value = len(self.former) == 1 or all(term.kind is not Kind.WORD for term in self.former)
        is_short = is_one_value and 0 < len(self.terms) <= 8
        return is_short and self.has(Role.NEGATION) and self.terms[-1] in self.former

    def is_negated_in(self, clause: int) -> bool:
        return (clause, Role.NEGATION) in zip(self.clauses, self.roles, strict=True)

    @property
    def is_negated(self) -> bool:
        """The "not" of "Y, not X" does not count, as it denies only the former value."""
        skipped = {term.index - 1 for term in self.former}
        return any(role is Role.NEGATION and at not in skipped for at, role in enumerate(self.roles))

    def _after_label(self) -> int:
        """The position of the first token after any label, such as "Open bug:"."""
        opening = self.words[:-1][:_LONGEST_LABEL]
        size = opening.index(":") if ":" in opening else 0
        label, roles = opening[:size], self.roles[:size]
        is_clause = {"→", *_INSTEAD}.intersection(label) or Role.NEGATION in roles or Role.END in roles
        return size + 1 if label and label.count("(") == label.count(")") and not is_clause else 0

    @property
    def opens_in_the_past(self) -> bool:
        """Whether it opens with a verb in the past and no subject, as in "Added a test"."""
        return self.word_at(self.body + 1) == "了" or any(
            token.word in lexicon.PAST_VERBS
            or (_PAST_TENSE.fullmatch(token.word) and token.text[1:].islower())
            for start in {0, self.body}
            for token in islice(dropwhile(lambda t: t.word in _OPENERS, self.tokens[start:]), 1)
        )

    @property
    def tells_of_the_past(self) -> bool:
        """It has a verb in the past and none that says how things are, as a receipt does."""
        words = [token.text for token in self.tokens]
        is_past = any(word == "已" or _PAST_TENSE.fullmatch(word) for word in words)
        return is_past and lexicon.STATE_VERBS.isdisjoint(words)

    @property
    def is_logged(self) -> bool:
        """It stands under a date, or under a title such as "Run log"."""
        return self.statement.is_dated or not self.subject.isdisjoint(lexicon.LOG_TITLES)

    @property
    def is_past_event(self) -> bool:
        """It tells what took place or was measured, which stays true whatever takes place later."""
        is_state = not lexicon.STATE_VERBS.isdisjoint(self.words)
        if self.is_logged:
            return self.opens_in_the_past or not is_state
        if is_state or self.has(Role.CHANGE):
            return False
        past = {token.text for token in self.tokens if _PAST_TENSE.fullmatch(token.text)}
        has_date = any(term.kind is Kind.MONTH or _YEAR.fullmatch(term.stem) for term in self.terms)
        return (
            self.has(Role.EVENT)
            or self.opens_in_the_past
            or not lexicon.RESULTS.isdisjoint(self.words)
            or len(past - {"was"}) > 1
            or (has_date and bool(past))
        )

    def _subject_stems(self) -> set[str]:
        """The stems of its label and headings, without dates and generic labels such as "Notes"."""
        found = [token for name in self.statement.subject for token in tokens(name)]
        found += [term.token for term in self.label]
        stems = {token.stem for token in found if is_content(token) and not _YEAR.fullmatch(token.word)}
        return set() if stems <= lexicon.TIMELY_TITLES else stems

    @property
    def is_one_of_many(self) -> bool:
        """Whether it says "has a". A person who "has a daughter named Emma" may have another."""
        return any(verb in ("has", "have") and after in ("a", "an") for verb, after in pairwise(self.words))

    @property
    def condition(self) -> set[str]:
        """The stems that say when it holds."""
        starts = [at for at, word in enumerate(self.words) if word in lexicon.CONDITIONS]
        return {
            term.stem
            for term in self.terms
            if any(at < term.index and self.clauses[at] == term.clause for at in starts)
        }

    @cached_property
    def former(self) -> list[Term]:
        """What the statement itself names as the former value: the X of "from X to Y" or "instead of X"."""
        found: list[Term] = []
        for index, token in enumerate(self.tokens):
            if token.word in _INSTEAD:
                found += self._phrase_after(index, frozenset())[:3]
            elif token.word in _FROM and self.has(Role.CHANGE) and self._from_names_former_value(index):
                found += self._phrase_after(index, _TO)
            elif token.word in _REPLACED and self.has(Role.CHANGE) and self.word_at(index + 1) not in _WITH:
                found += self._phrase_after(index, _WITH | _TO)
            elif token.word in ("not", "不是") and self.word_at(index - 1) == ",":
                found += self._phrase_after(index, frozenset())[:3]
        return found

    @cached_property
    def current(self) -> list[Term]:
        former = {term.index for term in self.former}
        return [term for term in self.terms if term.index not in former]

    def _from_names_former_value(self, index: int) -> bool:
        """A "from" may name a source instead, and Russian «с» also means "with"."""
        if self.word_at(index) == "from":
            before = zip(self.tokens[:index], self.roles[:index], strict=True)
            phrase = self._phrase_after(index, _TO)
            has_its_to = bool(phrase) and self.word_at(phrase[-1].index + 1) in _TO
            return has_its_to or any(role is Role.CHANGE and token.word not in _NOW for token, role in before)
        return not is_cyrillic(self.word_at(index)) or not _TO.isdisjoint(self.words[index:])

    def word_at(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def _phrase_after(self, index: int, closers: frozenset[str]) -> list[Term]:
        end = index + 1
        while (
            end < len(self.tokens)
            and self.clauses[end] == self.clauses[index]
            and self.words[end] not in closers | {"for", "in", "для"}
            and self.roles[end] is not Role.CHANGE
        ):
            end += 1
        return [term for term in self.terms if index < term.index < end]
