# A Hypothesis strategy, for `judge stress` and `judge gen`. Hypothesis draws rows from it, and
# shrinks any row that breaks a solution.

from hypothesis import strategies as st


@st.composite
def strategy(draw, size):
    most = draw(st.sampled_from([4, 100, 100_000]))
    coins = draw(st.lists(st.integers(1, most), min_size=size, max_size=size))
    return f"{size}\n{' '.join(map(str, coins))}\n"
