"""The stages of a step, in order. A stage `Over` a table or a span that is empty is not called."""

from collections.abc import Callable
from typing import Final

from physics.collision.broad_phase import (
    create_contacts,
    query_pairs,
    reset_edited_contacts,
    sort_pairs,
    update_aabbs,
    update_tree,
)
from physics.collision.ccd import clamp_motion
from physics.collision.crowds import find_crowds
from physics.collision.internal_edges import find_internal_edges
from physics.collision.narrow_phase import collide
from physics.dynamics.awake_set import collect_touching, recollect_touching, update_awake_set
from physics.dynamics.constraint_graph import build_constraint_graph
from physics.dynamics.contact_constraints import prepare_contacts, store_impulses
from physics.dynamics.contact_refresh import load_refreshed_manifolds, refresh_manifolds, store_refreshed_impulses
from physics.dynamics.contact_solver import relax_contacts, solve_contacts, warm_start
from physics.dynamics.depenetration import separate_overlaps
from physics.dynamics.free_flight import finalize_bodies, predict_motion
from physics.dynamics.impacts import solve_impacts
from physics.dynamics.islands import finish_islands, join_by_contacts, update_sleep
from physics.dynamics.refresh_budget import plan_refreshes
from physics.dynamics.solver_bodies import prepare_bodies
from physics.dynamics.substeps import (
    begin_step,
    end_step,
    end_substep,
    integrate_positions,
    integrate_velocities,
    solve_grabs,
    start_group,
)
from physics.fields.loads import attract_bodies, gather_loads, refresh_loads
from physics.fields.sensors import update_sensors
from physics.fields.trees import build_field_trees
from physics.fluids.immersion import compute_immersions, list_immersed, require_panels
from physics.fluids.refresh import apply_swift_immersions, list_swift_immersed
from physics.fracture.hits import find_breaks, remove_fresh_restitution
from physics.jit.plan import Over, Stage, While
from physics.joints.breaking import finish_joints
from physics.joints.graph import build_joint_graph, collect_awake_joints, join_by_joints, link_gears
from physics.joints.iterative.choice import choose_joint_solvers
from physics.joints.iterative.coloring import color_joints
from physics.joints.iterative.solver import relax_iterated, solve_iterated, warm_start_iterated
from physics.joints.iterative.transfer import prepare_iterated, store_iterated
from physics.joints.margins import anticipate_drives
from physics.joints.ordering import make_room_for_matrices, order_joints
from physics.joints.solver import prepare_joints, relax_joints, solve_joints
from physics.liquid.puddles import join_by_puddles
from physics.liquid.sleep import settle_puddles
from physics.liquid.stages import LIQUID_AFTER_SOLVER, LIQUID_BEFORE_SOLVER
from physics.liquid.substeps import require_drops
from physics.liquid.taps import add_recoil
from physics.ragdoll.kinematic import animate_ragdolls, detect_knockovers
from physics.soft.broad_phase import find_collider_candidates, join_by_softs, wake_disturbed_softs
from physics.soft.contacts import find_soft_contacts
from physics.soft.cushioning import cushion_impacts, expect_impacts
from physics.soft.finalize import finalize_softs, stop_sleeping_softs, time_softs
from physics.soft.fluid_forces import compute_soft_fluid_forces
from physics.soft.pinch_solver import prepare_pinches, relax_pinches, solve_pinches
from physics.soft.pinches import find_pinches
from physics.soft.search_budget import plan_pair_search, review_pair_search
from physics.soft.self_collision import find_feature_pairs, find_self_contacts, fit_search_spheres
from physics.soft.substeps import choose_small_steps
from physics.soft.wakes import make_soft_ripples
from physics.soft.xpbd import place_rope_anchors, solve_softs, tighten_ropes
from physics.state import State
from physics.water.buoyancy_solver import solve_buoyancy
from physics.water.dipping import dip_dummies
from physics.water.flooding import flood_hollows
from physics.water.levels import update_levels
from physics.water.ripples import advance_ripples, advance_waves
from physics.water.wakes import make_ripples
from physics.water.wall_checks import check_walls

# The fewest rows, and wide constraints, that are worth a thread.
ROWS: Final = 100
WIDE_ROWS: Final = 8
REFRESHED_ROWS: Final = 4
IMMERSED_ROWS: Final = 32
PATCHES: Final = 4


def _over_contacts(stage: Callable[[State, int, int], None]) -> tuple[Over, Over]:
    """Return a solver pass as two stages: over the border on one thread, then over the regions in parallel."""
    return Over(stage, "group_border"), Over(stage, "group_regions", 1)


def _over_mechanisms(stage: Callable[[State, int, int], None]) -> tuple[Over, Over]:
    """Return a pass of the direct solver as two stages: over the mechanisms that share bodies, then over the others."""
    return Over(stage, "group_linked"), Over(stage, "group_lone", 2)


def _find_soft_contacts(softs: str, searches: str) -> tuple[Over, Over, Over]:
    """Return the narrow phase of softs."""
    return Over(find_soft_contacts, softs), Over(find_self_contacts, searches, 4 * PATCHES), Over(find_pinches, softs)


STEP: Final[tuple[Stage, ...]] = (
    # Take in edits, predict free motion, and run the broad and narrow phases.
    require_panels,
    Over(require_drops, "free_liquids"),
    begin_step,
    Over(check_walls, "liquids"),  # It may restart the step.
    Over(animate_ragdolls, "kinematic_ragdolls"),
    Over(build_field_trees, "stale_field_trees"),
    gather_loads,
    Over(add_recoil, "taps"),
    Over(attract_bodies, "attractors", IMMERSED_ROWS),
    Over(link_gears, "gears"),
    build_joint_graph,
    Over(wake_disturbed_softs, "softs"),
    reset_edited_contacts,
    Over(flood_hollows, "hollow_rows"),
    While(
        "needs_wake_pass",  # Until nothing more wakes.
        update_awake_set,
        list_immersed,
        Over(compute_immersions, "immersion_jobs", IMMERSED_ROWS),
        Over(anticipate_drives, "joints"),
        Over(predict_motion, "awake", ROWS),
        update_aabbs,
        update_tree,
        Over(find_crowds, "moved", ROWS),
        Over(query_pairs, "moved", ROWS),
        create_contacts,
        sort_pairs,
        Over(collide, "active", ROWS),
        collect_touching,
        collect_awake_joints,
        Over(find_collider_candidates, "softs"),
    ),
    detect_knockovers,  # It may restart the step, so every stage before it must be safe to run twice.
    find_internal_edges,
    Over(collide, "internal_edge_pairs", ROWS),
    Over(recollect_touching, "internal_edge_pairs"),
    *LIQUID_BEFORE_SOLVER,
    # Build islands, and the constraints that the solver works on.
    join_by_contacts,
    Over(choose_joint_solvers, "awake_joints"),
    Over(join_by_joints, "awake_joints"),
    Over(join_by_softs, "softs"),
    Over(join_by_puddles, "liquid_work"),
    finish_islands,
    remove_fresh_restitution,
    plan_refreshes,
    build_constraint_graph,
    Over(prepare_bodies, "awake", ROWS),
    order_joints,
    make_room_for_matrices,
    Over(color_joints, "iterated_joints"),
    Over(compute_soft_fluid_forces, "softs"),
    Over(choose_small_steps, "softs"),
    # Solve.
    While(
        "groups_left",  # The islands that take the same number of substeps.
        start_group,
        Over(refresh_manifolds, "group_refreshed", REFRESHED_ROWS),
        Over(prepare_iterated, "group_joint_regions", 1),
        Over(prepare_contacts, "group_contacts", WIDE_ROWS),
        Over(prepare_joints, "group_mechanisms"),
        While(
            "substeps_left",
            Over(list_swift_immersed, "swift_fluid_bodies"),
            Over(compute_immersions, "immersion_jobs", IMMERSED_ROWS),
            Over(apply_swift_immersions, "immersion_jobs"),
            Over(plan_pair_search, "softs"),
            While(
                "search_goes_on",
                Over(fit_search_spheres, "softs", 1),
                Over(find_feature_pairs, "group_searches", PATCHES),
                Over(review_pair_search, "softs"),
            ),
            Over(expect_impacts, "softs"),
            *_find_soft_contacts("cushioning", "cushioned_searches"),
            Over(cushion_impacts, "cushioning"),
            Over(solve_impacts, "group_contacts"),
            Over(integrate_velocities, "group_bodies", ROWS),
            Over(refresh_loads, "group_bodies"),
            *_over_contacts(warm_start),
            Over(warm_start_iterated, "group_joint_regions", 1),
            Over(solve_buoyancy, "fluid_bodies"),
            solve_grabs,
            *_find_soft_contacts("softs", "group_searches"),
            Over(prepare_pinches, "softs"),
            Over(solve_softs, "softs", 1),
            *_over_mechanisms(solve_joints),
            Over(solve_iterated, "group_joint_regions", 1),
            Over(solve_pinches, "softs"),
            *_over_contacts(solve_contacts),
            Over(integrate_positions, "group_bodies", ROWS),
            Over(store_refreshed_impulses, "group_refreshed", WIDE_ROWS),
            Over(refresh_manifolds, "group_refreshed", REFRESHED_ROWS),
            Over(load_refreshed_manifolds, "group_refreshed", WIDE_ROWS),
            *_over_mechanisms(relax_joints),
            Over(relax_iterated, "group_joint_regions", 1),
            Over(relax_pinches, "softs"),
            *_over_contacts(relax_contacts),
            end_substep,
            Over(place_rope_anchors, "softs"),
            Over(tighten_ropes, "softs", 1),
        ),
        Over(store_impulses, "group_contacts", WIDE_ROWS),
        Over(store_iterated, "group_joint_regions", 1),
        Over(separate_overlaps, "group_overlaps"),
    ),
    # Write the results back, and do what follows from them.
    finish_joints,
    find_breaks,
    Over(finalize_bodies, "awake", ROWS),
    Over(finalize_softs, "softs"),
    Over(time_softs, "softs"),
    Over(make_soft_ripples, "softs"),
    clamp_motion,
    Over(update_sensors, "first_entries"),
    *LIQUID_AFTER_SOLVER,
    update_sleep,
    Over(settle_puddles, "liquid_work"),
    Over(stop_sleeping_softs, "softs"),
    Over(make_ripples, "liquid_overlaps"),
    Over(advance_waves, "liquids"),
    Over(advance_ripples, "ripple_batches", 1),
    Over(update_levels, "liquids"),
    Over(dip_dummies, "liquids"),
    end_step,
)
