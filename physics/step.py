"""The stages of a step, in order."""

from collections.abc import Callable
from typing import Final

from physics.collision.broad import absorb_edits, find_pairs, seek_pairs, sort_pairs, update_boxes, update_tree
from physics.collision.ccd import guard_deflected
from physics.collision.narrow import collide
from physics.collision.seams import find_seams
from physics.dynamics.bundling import make_bundles
from physics.dynamics.flight import finish, predict
from physics.dynamics.impacts import strike
from physics.dynamics.islands import finish_islands, freeze, join_by_contacts
from physics.dynamics.loading import load_bundles, store_bundles
from physics.dynamics.movers import load_movers
from physics.dynamics.roster import list_awake, list_touching, relist_touching
from physics.dynamics.solver import push, relax, warm_start
from physics.dynamics.substeps import accelerate, end_step, end_substep, move, pull_grabbed, start_group, start_step
from physics.fields.sensors import time_gates
from physics.fracture.hits import deaden_fresh, find_breaks
from physics.jit.plan import Over, Stage, While
from physics.joints.arranging import arrange_joints, make_room_for_matrices
from physics.joints.breaking import finish_joints
from physics.joints.holding import aim_joints, prepare_joints, relax_joints
from physics.joints.islands import join_by_joints
from physics.joints.links import link_joints, list_tied
from physics.ragdoll.puppets import animate, notice_hits
from physics.soft.stages import (
    SOFTS_AFTER_SUBSTEP,
    SOFTS_AT_END,
    SOFTS_BEFORE_SUBSTEPS,
    SOFTS_IN_ISLANDS,
    SOFTS_IN_SUBSTEP,
    SOFTS_ON_AWAKE,
    SOFTS_ON_EDITS,
    SOFTS_ON_FROZEN,
)
from physics.state import State
from physics.water.floating import float_bodies
from physics.water.flooding import flood_holds
from physics.water.immersion import soak
from physics.water.levels import follow_surfaces
from physics.water.ripples import move_surfaces
from physics.water.wakes import make_ripples

# The fewest that are worth a thread.
ROWS: Final = 100
BUNDLES: Final = 8


def _over_contacts(stage: Callable[[State, int, int], None]) -> tuple[Over, Over]:
    return Over(stage, "group_border"), Over(stage, "group_regions", 1)


STEP: Final[tuple[Stage, ...]] = (
    start_step,
    Over(animate, "puppets"),
    link_joints,
    SOFTS_ON_EDITS,
    absorb_edits,
    Over(flood_holds, "holds"),
    While(
        "unsettled",  # Until nothing more wakes.
        list_awake,
        soak,
        Over(predict, "awake", ROWS),
        update_boxes,
        update_tree,
        Over(seek_pairs, "moved", ROWS),
        find_pairs,
        sort_pairs,
        Over(collide, "active", ROWS),
        list_touching,
        list_tied,
        SOFTS_ON_AWAKE,
    ),
    notice_hits,  # It may restart the step, so every stage before it must be safe to run twice.
    find_seams,
    Over(collide, "seams", ROWS),
    Over(relist_touching, "seams"),
    join_by_contacts,
    Over(join_by_joints, "tied"),
    SOFTS_IN_ISLANDS,
    finish_islands,
    deaden_fresh,
    make_bundles,
    Over(load_movers, "awake", ROWS),
    arrange_joints,
    make_room_for_matrices,
    *SOFTS_BEFORE_SUBSTEPS,
    While(
        "groups_left",  # The islands that take the same number of substeps.
        start_group,
        Over(load_bundles, "group_bundles", BUNDLES),
        Over(prepare_joints, "mechanisms"),
        While(
            "substeps_left",
            Over(strike, "group_bundles"),
            Over(accelerate, "group_movers", ROWS),
            *_over_contacts(warm_start),
            Over(float_bodies, "fluid_movers"),
            pull_grabbed,
            *SOFTS_IN_SUBSTEP,
            Over(aim_joints, "mechanisms"),
            *_over_contacts(push),
            Over(move, "group_movers", ROWS),
            Over(relax_joints, "mechanisms"),
            *_over_contacts(relax),
            end_substep,
            SOFTS_AFTER_SUBSTEP,
        ),
        Over(store_bundles, "group_bundles", BUNDLES),
    ),
    finish_joints,
    find_breaks,
    Over(finish, "awake", ROWS),
    SOFTS_AT_END,
    guard_deflected,
    Over(time_gates, "first_entries"),
    freeze,
    SOFTS_ON_FROZEN,
    Over(make_ripples, "presences"),
    Over(move_surfaces, "liquids"),
    Over(follow_surfaces, "liquids"),
    end_step,
)
