"""The layer that leans on Numba's insides."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from pytest import approx

from physics.algebra import Quat, Symmetric, integrate_rotation, inverse, rotate, times, zero
from physics.cache_folder import cache_folder
from physics.jit.gather_scatter import SpatialVector, gather, scatter
from physics.jit.kernels import kernel
from physics.jit.lane_views import lane_view
from physics.jit.plan import Over, Plan, While
from physics.jit.rows import Array, Float32, Int64, LastingTable, Row, ScratchTable, Table, lane_of, scratch
from physics.jit.sources import PACKAGE, imported_files, kernel_files
from physics.jit.store import Store, append, make_room
from physics.jit.thread_pool import threads_limited_to
from physics.jit.values import Lanes, Vec3, WideVec3, cross, dot, if_positive, vec3


class Item(Row):
    flag: bool
    short: Float32
    place: Vec3
    turn: Quat
    pair: Annotated[Array[Vec3], 2]


class Wide(Row):
    rows: Annotated[Array[int], 8]
    vector: WideVec3
    chosen: Lanes


class Bench(Row):
    left: Int64
    items: LastingTable[Item]
    numbers: LastingTable[int]
    sextets: LastingTable[SpatialVector]
    wide: Wide
    order: Wide


@kernel
def turn_items(bench: Bench, first: int, last: int) -> None:
    for index in range(first, last):
        item, spare = bench.items[index], scratch(Item)
        spare.turn = integrate_rotation(Quat(zero(), 1.0), vec3(0, 0, np.pi / 2))
        item.pair[1] = rotate(spare.turn, item.place)
        item.flag, item.short, item.turn = not item.flag, item.short + 0.5, spare.turn


@kernel
def count_down(bench: Bench) -> None:
    append(bench.numbers, bench.left)
    bench.left -= 1


@kernel
def mix_rows(bench: Bench) -> None:
    items = lane_view(bench.items, bench.wide.rows)
    bench.wide.vector, bench.wide.chosen = items.place, items.flag + items.short
    items.short = gather(bench.sextets, bench.order.rows)[0].x


@kernel
def mix_lanes(bench: Bench) -> None:
    a, b = gather(bench.sextets, bench.wide.rows)
    matrix = Symmetric(a * a + 9, b * 0.1)
    bench.wide.vector, bench.wide.chosen = (
        times(inverse(matrix), times(matrix, cross(a, b))),
        if_positive(a.x, dot(a, b), 7),
    )
    lane_of(bench.wide, 3).chosen = -1
    scatter(bench.sextets, bench.wide.rows, b, -a)


def test_a_plan_loops_spans_and_grows_full_tables():
    store = Store(Bench)
    store.extend("items", 2)[1]["place"] = [(1, 0, 0), (0, 2, 3)]
    store["left"] = 41
    Plan(store, While("left", count_down, Over(turn_items, "items")))()
    assert store["numbers"].tolist() == list(range(41, 0, -1))
    assert store["items"]["pair"][:, 1] == approx(np.array([(0, 1, 0), (-2, 0, 3)]))
    assert store["items"][["flag", "short"]].tolist() == [(True, 20.5)] * 2


def test_lanes_agree_with_numpy_and_leave_the_still_row_alone():
    store, rows = Store(Bench), [5, 0, 2, 9, 3, 8, 4, 7]
    a, b = np.random.default_rng(0).uniform(-2, 2, (2, 10, 3)).astype("f4")
    _, sextets = store.extend("sextets", 10)
    sextets["linear"], sextets["angular"], store["wide"]["rows"] = a, b, rows
    Plan(store, mix_lanes)()
    chosen = np.where(a[:, 0] > 0, (a * b).sum(axis=1), 7)[rows]
    chosen[3] = -1
    assert approx(np.cross(a, b)[rows], abs=1e-5) == store["wide"]["vector"].T
    assert store["wide"]["chosen"] == approx(chosen, abs=1e-6)
    assert (sextets["linear"][[2, 9]] == b[[2, 9]]).all() and (sextets["linear"][[0, 6]] == a[[0, 6]]).all()


def test_a_kernels_cache_depends_on_all_that_it_imports_and_no_more():
    names = {file.name for file in imported_files(PACKAGE / "dynamics" / "contact_solver.py")}
    assert {
        "contact_solver.py",
        "impulses.py",
        "state.py",
        "algebra.py",
        "rows.py",
    } <= names and "narrow_phase.py" not in names


@pytest.mark.parametrize("file", kernel_files(), ids=lambda file: file.stem)
def test_kernel_modules_import_in_the_one_way_that_the_cache_can_follow(file):
    for source in imported_files(file):
        for line in source.read_text(encoding="utf-8").splitlines():
            assert not line.startswith(("import physics", "from .", "from physics import")), source


def test_a_second_process_compiles_nothing():
    script = (
        "import physics, physics.step as step; physics.World().step();"
        "print(sum(len(getattr(value, '_cache_misses', ())) for value in vars(step).values()))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        text=True,
        check=True,
        cwd=Path(__file__).parents[2],
        env=os.environ | {"BALLAST_CACHE": str(cache_folder())},
    )
    assert done.stdout.strip() == "0"


def test_eight_rows_are_read_and_written_as_lanes():
    store, rows = Store(Bench), [4, 0, 9, 2, 7, 5, 4, 4]
    store.resize("items", 10)
    store.resize("sextets", 8)
    items, numbers = store["items"], np.arange(10)
    items["place"], items["short"], items["flag"] = numbers[:, None] * [1, 2, 3], numbers / 4, numbers % 2
    store["wide"]["rows"], store["order"]["rows"], store["sextets"]["linear"][:, 0] = rows, range(8), range(10, 18)
    Plan(store, mix_rows)()
    assert store["wide"]["vector"].tolist() == np.outer([1, 2, 3], rows).tolist()
    assert store["wide"]["chosen"].tolist() == [row % 2 + row / 4 for row in rows]
    assert items["short"].tolist() == [11, 0.25, 13, 0.75, 10, 15, 1.5, 14, 2, 12]


@kernel
def refuse_one(bench: Bench, first: int, last: int) -> None:
    for index in range(first, last):
        if index == bench.left:
            raise ValueError("this row is refused")
        bench.numbers[index] += 1


@kernel
def copy_numbers(bench: Bench, first: int, last: int) -> None:
    make_room(bench.items, bench.numbers.count)
    for index in range(first, last):
        bench.numbers[index] = index


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_an_error_in_any_thread_s_share_reaches_the_caller(threads):
    store = Store(Bench)
    store.resize("numbers", 200_000)
    plan = Plan(store, Over(refuse_one, "numbers", 10))
    with threads_limited_to(threads):
        for row in (0, 99_999, 199_999) * 20:
            store["left"] = row
            with pytest.raises(ValueError, match="this row is refused"):
                plan.run_threaded()
        store["left"], store["numbers"] = -1, 0
        plan.run_threaded()
    assert (store["numbers"] == 1).all()


def test_a_shared_stage_that_finds_a_table_full_is_run_again():
    store = Store(Bench)
    store.resize("numbers", 1000)
    with threads_limited_to(3):
        Plan(store, Over(copy_numbers, "numbers", 10)).run_threaded()
    assert store["numbers"].tolist() == list(range(1000))


def test_two_tables_of_one_name_are_refused():
    class Sand(Row):
        items: ScratchTable[int]

    with pytest.raises(TypeError, match=r"Both\.items is declared by both Bench and Sand"):

        class Both(Bench, Sand):
            pass


def test_a_table_must_say_whether_it_lasts():
    class Vague(Row):
        grains: Table[int]

    with pytest.raises(TypeError, match=r"Vague\.grains: declare it"):
        Store(Vague)
