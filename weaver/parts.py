"""What an open workspace works with, each part made when it is first needed."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from weaver.base.errors import Forbidden
from weaver.workspace.home import Home
from weaver.workspace.scope import Scope

if TYPE_CHECKING:
    from weaver.index.index import Index
    from weaver.index.meaning import Meaning
    from weaver.recall.ask import Recall

T = TypeVar("T")


class Parts:
    def __init__(self, home: Home, scope: Scope) -> None:
        self.home, self.scope = home, scope
        self._making = threading.RLock()
        self._index: Index | None = None
        self._meaning: Meaning | None = None
        self._recall: Recall | None = None

    @property
    def index(self) -> Index:
        from weaver.index.index import Index

        with self._making:
            self._index = self._index or Index(self.home)
            return self._index

    @property
    def meaning(self) -> Meaning:
        from weaver.index.meaning import Meaning

        with self._making:
            self._meaning = self._meaning or Meaning(self.home)
            return self._meaning

    @property
    def recall(self) -> Recall:
        from weaver.recall.ask import Recall

        with self._making:
            self._recall = self._recall or Recall(self.index, self.meaning, self.scope)
            return self._recall

    def only_in_private(self) -> None:
        if not self.scope.private:
            raise Forbidden("A group sees only its own logs. Everything else can be read and changed in private.")

    @property
    def private_index(self) -> Index:
        self.only_in_private()
        return self.index

    def read(self, work: Callable[[Index], T]) -> T:
        """Run `work` on a fresh view of everything, which only the private scope may do."""
        index = self.private_index
        return index.read(lambda: work(index))

    def close(self) -> None:
        with self._making:
            if self._index:
                self._index.close()
            self._index = self._meaning = self._recall = None
