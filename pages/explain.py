"""Why a test row gets its class."""

from knn_core.errors import quoted
from pages.ui import controls, state
from pages.ui.navigation import current_lab
from pages.ui.panels import explanation, notices

MOST_CHOICES = 2000

lab = current_lab()
notices.draw(lab)
dataset = lab.dataset

order, mistakes = lab.sweep.mistakes_first(lab.k)
rows = lab.experiment.test[order]
numbers = dataset.origin.row_numbers[rows].tolist()
chosen = numbers.index(lab.state.table.row) if lab.state.table.row in numbers else 0
state.change(row=numbers[chosen])  # the row stays while K moves it about in the list

titles = {
    numbers[at]: f"{'Mistake' if at < mistakes else 'Correct'}: row {numbers[at]}, "
    f"truly {quoted(dataset.classes[dataset.labels[rows[at]]])}"
    for at in (*range(min(len(rows), MOST_CHOICES)), chosen)
}
controls.select(
    "Test row, mistakes first",
    titles,
    numbers[chosen],
    f"row {hash(tuple(titles.items()))}",
    lambda number: state.change(row=number),
    label_visibility="collapsed",
)
explanation.of_row(lab, int(rows[chosen]))
