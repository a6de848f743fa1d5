"""The steps that Back and Forward walk through. The browser keeps one entry of its history for each."""

import uuid
from dataclasses import dataclass, field, replace

from pages.ui import link
from pages.ui.choices import File, State, Table

_STEPS_KEPT = 200
_STEPS_SENT = 30  # the browser cannot fall further behind than this


@dataclass
class Step:
    """One entry of the browser's history."""

    address: link.Params
    private: tuple[str, File | None, Table] | None  # the choices about a visitor's own data, which no link holds
    before: str | None = None  # the id of the step that it followed
    slider: str | None = None  # further moves of this slider belong to the same step
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])


class History:
    """A visitor's recent steps. `now` is the one on screen."""

    def __init__(self, state: State) -> None:
        self._steps: dict[str, Step] = {}
        self.now = self._add(Step(link.to_link(state), _private(state)))

    def record(self, state: State, slider: str | None = None) -> None:
        """Note the state after a gesture. It is a new step if anything changed, unless the same slider moved again."""
        address, private = link.to_link(state), _private(state)
        if (address, private) == (self.now.address, self.now.private):
            return
        if slider and slider == self.now.slider:
            self.amend(state)
        else:
            self.now = self._add(Step(address, private, self.now.id, slider))

    def amend(self, state: State) -> None:
        """Note a change that the visitor did not make, and that is therefore no step."""
        self.now.address, self.now.private = link.to_link(state), _private(state)

    def jump(self, state: State, to: str, address: link.Params, is_undo: bool) -> State:
        """Return the state after Back or Forward led to this step. The address serves if the step is forgotten.

        `is_undo` says that Back was pressed while the browser was still waiting for an answer.
        """
        if is_undo and self.now.id != to and self.now.before in self._steps:
            # The visitor had made more steps than the browser knew of, and means to undo only the last.
            self.now = self._steps[self.now.before]
        else:
            self.now = self._steps.get(to) or self._add(Step(address, None, id=to))
        self.now.slider = None
        state = _with_private(link.from_link(self.now.address, state), self.now)
        self.amend(state)
        return state

    def trail(self) -> list[Step]:
        """Return the last steps that led here, oldest first."""
        steps = [self.now]
        while steps[0].before in self._steps and len(steps) < _STEPS_SENT:
            steps.insert(0, self._steps[steps[0].before])
        return steps

    def _add(self, step: Step) -> Step:
        self._steps[step.id] = step
        if len(self._steps) > _STEPS_KEPT:
            del self._steps[next(iter(self._steps))]
        return step


def _private(state: State) -> tuple[str, File | None, Table] | None:
    return (state.data, state.file, state.table) if state.private else None


def _with_private(state: State, step: Step) -> State:
    """Restore a step's private choices, but only if the files are the same.

    Back never removes a file, nor brings one back.
    """
    if step.private is None:
        return state
    data, file, table = step.private
    then = data, file, table.test_file, table.new_file
    now = state.data, state.file, state.table.test_file, state.table.new_file
    return replace(state, tables={**state.tables, data: table}) if then == now else state
