"""A statement, read for what it is about and for its words of change, doubt and denial."""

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


class Reading:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.all_tokens = tokens = statement.tokens()
        roles = roles_of(tokens)
        # Why it is so is no part of what is so.
        cause = next((i for i, role in enumerate(roles) if role is Role.CAUSE and i > 2), len(roles))
        self.tokens, self.roles = tokens[:cause], roles[:cause]
        in_latin_text = not any(is_han(token.word) or is_cyrillic(token.word) for token in tokens)
        self.clauses: list[int] = []
        self.terms: list[Term] = []
        clause = 0
        for index, (token, role) in enumerate(zip(self.tokens, self.roles, strict=True)):
            clause += token.word in _CLAUSE_ENDS
            self.clauses.append(clause)
            if role is None:
                self.terms.append(
                    Term(token, kind_of(token, index in (0, self.body), in_latin_text), index, clause)
                )
        # A short value belongs to its label, as in "API port: 8080". A whole clause only stands under it.
        said = [term for term in self.terms if term.index >= self.body]
        self.label = self.terms[: -len(said)] if len(self.tokens) - self.body > 2 and said else []
        self.terms = self.terms[len(self.label) :]
        self.stems = {term.stem for term in self.terms}

    def has(self, *roles: Role) -> bool:
        return any(role in roles for role in self.roles)

    def first(self, *roles: Role) -> int | None:
        return next((index for index, role in enumerate(self.roles) if role in roles), None)

    @cached_property
    def clause_texts(self) -> dict[int, str]:
        """Folded, by the number of the clause."""
        spans: dict[int, tuple[int, int]] = {}
        for token, clause in zip(self.tokens, self.clauses, strict=True):
            spans[clause] = spans.get(clause, (token.start,))[0], token.end
        return {clause: fold(self.statement.words(span)) for clause, span in spans.items()}

    def terms_in(self, positions: range) -> list[Term]:
        return [term for term in self.terms if term.index in positions]

    def word_before(self, term: Term) -> str:
        return self.tokens[term.index - 1].word if term.index else ""

    @cached_property
    def announces_change(self) -> bool:
        return self.has(Role.CHANGE, Role.END)

    @cached_property
    def hints_at_change(self) -> bool:
        return self.has(Role.HISTORY) or any({t.word, t.stem} & lexicon.HINTS for t in self.all_tokens)

    @cached_property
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
        is_one_value = len(self.retired) == 1 or all(term.kind is not Kind.WORD for term in self.retired)
        is_short = is_one_value and 0 < len(self.terms) <= 8
        return is_short and self.has(Role.NEGATION) and self.terms[-1] in self.retired

    def is_negated_in(self, clause: int) -> bool:
        return (clause, Role.NEGATION) in zip(self.clauses, self.roles, strict=True)

    @cached_property
    def is_negated(self) -> bool:
        """The "not" of "Y, not X" denies only the former value."""
        skipped = {term.index - 1 for term in self.retired}
        return any(role is Role.NEGATION and at not in skipped for at, role in enumerate(self.roles))

    @cached_property
    def body(self) -> int:
        """The position of the first token after any label, such as "Open bug:"."""
        words = [token.word for token in self.tokens[: min(_LONGEST_LABEL, len(self.tokens) - 1)]]
        size = words.index(":") if ":" in words else 0
        label, roles = words[:size], self.roles[:size]
        is_clause = (
            "→" in label or not _INSTEAD.isdisjoint(label) or Role.NEGATION in roles or Role.END in roles
        )
        return size + 1 if label and label.count("(") == label.count(")") and not is_clause else 0

    @cached_property
    def opens_in_the_past(self) -> bool:
        """As notes of work do: "Added a test", with no subject."""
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

    @cached_property
    def is_logged(self) -> bool:
        """It stands under a date, or under a title such as "Run log"."""
        return self.statement.is_dated or not self.subject.isdisjoint(lexicon.LOG_TITLES)

    @cached_property
    def is_record(self) -> bool:
        """It tells what took place or was measured, which stays true whatever takes place later."""
        words = [token.word for token in self.tokens]
        is_state = not lexicon.STATE_VERBS.isdisjoint(words)
        if self.is_logged:
            return self.opens_in_the_past or not is_state
        if is_state or self.has(Role.CHANGE):
            return False
        past = {token.text for token in self.tokens if _PAST_TENSE.fullmatch(token.text)}
        has_date = any(term.kind is Kind.MONTH or _YEAR.fullmatch(term.stem) for term in self.terms)
        return (
            self.has(Role.EVENT)
            or self.opens_in_the_past
            or not lexicon.RESULTS.isdisjoint(words)
            or len(past - {"was"}) > 1
            or (has_date and bool(past))
        )

    @cached_property
    def subject(self) -> set[str]:
        """The stems of its label and headings, less dates and labels that could stand over anything."""
        found = [token for name in self.statement.subject for token in tokens(name)]
        found += [term.token for term in self.label]
        return {token.stem for token in found if is_content(token) and not _YEAR.fullmatch(token.word)}

    @cached_property
    def is_one_of_many(self) -> bool:
        """Who "has a daughter named Emma" may have another."""
        words = [token.word for token in self.tokens]
        return any(verb in ("has", "have") and article in ("a", "an") for verb, article in pairwise(words))

    @cached_property
    def condition(self) -> set[str]:
        """The stems that say when it holds."""
        starts = [at for at, token in enumerate(self.tokens) if token.word in lexicon.CONDITIONS]
        return {
            term.stem
            for term in self.terms
            if any(at < term.index and self.clauses[at] == term.clause for at in starts)
        }

    @cached_property
    def retired(self) -> list[Term]:
        """What the statement itself names as the former value: the X of "from X to Y" or "instead of X"."""
        found: list[Term] = []
        for index, token in enumerate(self.tokens):
            if token.word in _INSTEAD:
                found += self._phrase_after(index, frozenset())[:3]
            elif token.word in _FROM and self.has(Role.CHANGE) and self._leads_on(index):
                found += self._phrase_after(index, _TO)
            elif token.word in _REPLACED and self.has(Role.CHANGE) and self.word_at(index + 1) not in _WITH:
                found += self._phrase_after(index, _WITH | _TO)
            elif token.word in ("not", "不是") and self.word_at(index - 1) == ",":
                found += self._phrase_after(index, frozenset())[:3]
        return found

    @cached_property
    def current(self) -> list[Term]:
        retired = {term.index for term in self.retired}
        return [term for term in self.terms if term.index not in retired]

    @cached_property
    def listed(self) -> list[Term]:
        """The members of a list, as in "Flask + PostgreSQL + Redis"."""
        names = [term for term in self.terms if term.kind is Kind.NAME]
        return [
            term for term in names if {"+", "、"} & {self.word_before(term), self.word_at(term.index + 1)}
        ]

    def _leads_on(self, index: int) -> bool:
        """Whether a "from" names what was left. It may name a source, and Russian «с» also means "with"."""
        if self.word_at(index) == "from":
            before = zip(self.tokens[:index], self.roles[:index], strict=True)
            phrase = self._phrase_after(index, _TO)
            has_its_to = bool(phrase) and self.word_at(phrase[-1].index + 1) in _TO
            return has_its_to or any(role is Role.CHANGE and token.word not in _NOW for token, role in before)
        return not is_cyrillic(self.word_at(index)) or any(token.word in _TO for token in self.tokens[index:])

    def word_at(self, index: int) -> str:
        return self.tokens[index].word if 0 <= index < len(self.tokens) else ""

    def _phrase_after(self, index: int, closers: frozenset[str]) -> list[Term]:
        end = index + 1
        while (
            end < len(self.tokens)
            and self.clauses[end] == self.clauses[index]
            and self.tokens[end].word not in closers | {"for", "in", "для"}
            and self.roles[end] is not Role.CHANGE
        ):
            end += 1
        return [term for term in self.terms if index < term.index < end]
