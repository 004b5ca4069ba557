"""Makes random scenes of every type, and random live edits for them, from a seed.

A case is plain data: `{"mode", "scene", "moves"}`, where a move is a number of steps or an event to apply at once.
The keys that edits set come from the scene's schema, so a new key is tried as soon as it is declared. A new type needs
a line in `BODY_TYPES` or `JOINT_TYPES`, and a method that makes one.
"""

import copy
import json
import math
import random
from pathlib import Path

import scenes

MODES = {
    "calm": "passive bodies in a closed room, with no edits",
    "edits": "ordinary values, with live edits",
    "wild": "the ends of each key's range, with live edits",
}
# A type is listed as often as it is to be drawn.
PASSIVE_TYPES = [*["rigid"] * 5, "fracture", "fracture", "dummy", "rope", "rope", "cloth", "cloth", "ragdoll"]
BODY_TYPES = [*PASSIVE_TYPES, "water", "path", "liquid"]
JOINT_TYPES = ["fixed", "hinge", "prismatic", "cylindrical", "ball", "distance", "wheel", "path", "pin", "pin", "pin"]
JOINT_TYPES += ["pulley", "gear", "gear"]
FIELD_TYPES = ["gate", "wind", "force", "thruster", "tap"]
BONES = ["pelvis", "chest", "head", "left hand", "right forearm", "left shin", "right foot"]
# Larger values only make a case slow.
HIGHEST = {"resolution": 16, "piece_count": 30, "generations": 2, "segments": 200}
ROOM_HALF_WIDTH, ROOM_HEIGHT = 4.0, 12.0
NO_VALUE = object()

_DEFINITIONS = json.loads((Path(scenes.__file__).parent / "scene.schema.json").read_text(encoding="utf-8"))["$defs"]
KEY_RULES = {("world", False): _DEFINITIONS["Settings"]["properties"]} | {
    (definition["properties"]["type"]["enum"][0], name.endswith("Joint")): definition["properties"]
    for name, definition in _DEFINITIONS.items()
    if "type" in definition.get("properties", {})
}


def random_case(mode, seed, mesh_file):
    return CaseMaker(mode, seed, mesh_file).case()


class Dice(random.Random):
    """Draws short numbers, so that a failing case can be read."""

    def between(self, low, high):
        return round(self.uniform(low, high), 3)

    def scale(self, low, high):
        return float(f"{math.exp(self.uniform(math.log(low), math.log(high))):.2g}")

    def vector(self, size):
        return [self.between(-size, size) for _ in range(3)]

    def point(self):
        return [self.between(-1.5, 1.5), self.between(0, 3), self.between(-1.5, 1.5)]

    def some(self, share, **keys):
        return {key: value for key, value in keys.items() if self.random() < share}


class CaseMaker:
    def __init__(self, mode, seed, mesh_file):
        self.dice, self.mode, self.calm, self.mesh_file = Dice(f"{mode}{seed}"), mode, mode == "calm", str(mesh_file)
        self.nodes, self.running = [], False
        # Calm bodies start apart, and mostly near the middle.
        self.places = [[x, y, z] for x in (-2.5, 0, 2.5) for y in (2.8, 5.3) for z in (-2.5, 0, 2.5)]
        self.dice.shuffle(self.places)
        self.places.sort(key=lambda place: abs(place[0]) + abs(place[2]) + 3 * self.dice.random(), reverse=True)

    def case(self):
        dice = self.dice
        bodies = [self.body() for _ in range(dice.randint(2, 8))]
        joints = [joint for _ in range(dice.choice([0, 1, 2, 4, 6])) if (joint := self.joint())]
        fields = [] if self.calm else [self.field() for _ in range(dice.randint(0, 2))]
        world = dice.some(
            0.2, timestep=dice.choice([1 / 30, 0.02, 1 / 120]), air_density=1.2, substeps=dice.choice([2, 8])
        )
        for _ in range(dice.randint(1, 6) if self.mode == "wild" else 0):
            node = dice.choice([*self.nodes, {"type": "world"}])
            (*shape, key), value = self.key_and_value(node, wild=True)
            target = world if node["type"] == "world" else node["shapes"][0] if shape else node
            target.pop({"mass": "density", "density": "mass"}.get(key), None)
            target[key] = value
        if self.calm and dice.random() < 0.3:
            bodies.append({"type": "water", "name": "pool", "size": [8, 1.2, 8], "position": [0, 1.2, 0]})
        scene = copy.deepcopy({"world": world, "bodies": [self.room(), *bodies], "joints": joints, "fields": fields})
        self.running = True
        if self.calm:
            return {"mode": self.mode, "scene": scene, "moves": [60, 60, 60]}
        moves = [move for _ in range(14) for move in (dice.choice([0, 1, 3, 12]), self.edit()) if move]
        return {"mode": self.mode, "scene": scene, "moves": [*moves, 10]}

    def room(self):
        shapes, side = [{"type": "plane"}], ROOM_HALF_WIDTH + 0.1
        for x, z in ((1, 0), (-1, 0), (0, 1), (0, -1)) if self.calm else ():
            size = [0.2 if x else 9, ROOM_HEIGHT + 1, 0.2 if z else 9]
            shapes.append({"type": "box", "size": size, "position": [x * side, ROOM_HEIGHT / 2, z * side]})
        if self.calm:
            shapes.append({"type": "box", "size": [9, 0.2, 9], "position": [0, ROOM_HEIGHT + 0.1, 0]})
        return {"type": "dummy", "name": "room", "shapes": shapes}

    def node(self, kind, keys):
        self.nodes.append({"type": kind, "name": f"{kind}{len(self.nodes) + 1}"} | keys)
        return self.nodes[-1]

    def shape(self):
        dice = self.dice
        kind = dice.choice(["sphere", "box", "box", "capsule", "cylinder", "hull", "mesh"])
        return {"type": kind} | {
            "sphere": {"radius": dice.scale(0.04, 0.5)},
            "box": {"size": [dice.scale(0.03, 1) for _ in range(3)]},
            "capsule": {"radius": dice.scale(0.03, 0.3), "height": dice.between(0, 0.8)},
            "cylinder": {"radius": dice.scale(0.03, 0.5), "height": dice.scale(0.03, 1)},
            "hull": {"points": [dice.vector(0.4) for _ in range(dice.randint(5, 9))]},
            "mesh": {"file": self.mesh_file},
        }[kind]

    def shapes(self):
        dice = self.dice
        if dice.random() < 0.75:
            return [self.shape()]
        return [
            self.shape() | {"position": dice.vector(0.2), "rotation": dice.vector(90)}
            for _ in range(dice.randint(2, 3))
        ]

    def body(self):
        kind = self.dice.choice(PASSIVE_TYPES if self.calm else BODY_TYPES)
        position = self.places.pop() if self.calm else self.dice.point()
        return self.node(kind, {"position": position} | getattr(self, kind)())

    def thrown(self):
        dice = self.dice
        return (
            {"rotation": dice.vector(180)}
            | dice.some(0.6, velocity=dice.vector(dice.choice([2, 6, 15])))
            | dice.some(0.3, friction=dice.between(0, 1.2))
        )

    def rigid(self):
        dice = self.dice
        usual = {"density": dice.scale(30, 12000), "restitution": dice.between(0, 0.9)}
        rare = {
            "drag": dice.between(0, 3),
            "rolling_resistance": dice.between(0, 0.3),
            "center_of_mass": dice.vector(0.02),
            "locked": dice.sample(["x", "y", "z", "rx", "ry", "rz"], 2),
            "immovable": True,
        }
        keys = dice.some(0.4, angular_velocity=dice.vector(8), **usual) | dice.some(0.08, **rare)
        return {"shapes": self.shapes()} | self.thrown() | keys

    def fracture(self):
        dice = self.dice
        return self.rigid() | {
            "break_impulse": dice.scale(0.5, 200),
            "piece_count": dice.randint(2, 12),
            "pattern": dice.choice(["shatter", "crack", "slice"]),
            "generations": dice.choice([1, 1, 2]),
        }

    def dummy(self):
        dice = self.dice
        motion = {} if self.calm else dice.some(0.3, velocity=dice.vector(1), angular_velocity=dice.vector(2))
        return {"shapes": self.shapes(), "rotation": dice.vector(180)} | motion

    def ragdoll(self):
        dice = self.dice
        build = {"height": dice.between(0.5, 1.1 if self.calm else 2), "mass": dice.scale(8, 100)}
        return build | self.thrown() | ({} if self.calm else dice.some(0.3, limp=False))

    def rope(self):
        dice = self.dice
        material = {
            "stiffness": dice.scale(10, 1e5),
            "bend_stiffness": dice.scale(0.01, 10),
            "mass": dice.scale(0.05, 10),
            "break_force": dice.scale(10, 5000),
            "radius": dice.scale(0.003, 0.03),
        }
        line = {"points": [[-1, 0, 0], [1, 0, 0]], "segments": dice.randint(1, 30)}
        return line | self.thrown() | dice.some(0.3, **material)

    def cloth(self):
        dice = self.dice
        material = {
            "stiffness": dice.scale(50, 1e5),
            "bend_stiffness": dice.scale(1e-3, 1),
            "mass": dice.scale(0.1, 10),
            "tear_strain": dice.scale(0.02, 1),
            "self_collision": False,
            "thickness": dice.scale(0.003, 0.03),
        }
        sheet = {"size": [dice.between(0.4, 1.5) for _ in "xz"], "resolution": [dice.randint(2, 10) for _ in "xz"]}
        return sheet | self.thrown() | dice.some(0.3, **material)

    def water(self):
        dice = self.dice
        liquid = {
            "tank": True,
            "density": dice.scale(700, 13000),
            "viscosity": dice.scale(1e-3, 10),
            "flow": dice.vector(1),
            "absorb_edges": True,
            "waves": [{"amplitude": dice.between(0, 0.2), "length": dice.between(0.5, 6)}],
        }
        return {"size": [dice.between(1, 6), dice.between(0.3, 3), dice.between(1, 6)]} | dice.some(0.3, **liquid)

    def liquid(self):
        dice = self.dice
        size = [dice.between(0.5, 1.2) for _ in range(3)]
        return {"size": size, "spacing": dice.between(0.1, 0.2)} | dice.some(
            0.3, density=dice.scale(700, 13000), viscosity=dice.scale(1e-3, 1000), velocity=dice.vector(5)
        )

    def path(self):
        dice = self.dice
        return {"points": [dice.vector(2) for _ in range(dice.randint(2, 5))]} | dice.some(
            0.4, closed=True, smooth=False
        )

    def field(self):
        dice = self.dice
        kind, carrier = dice.choice(FIELD_TYPES), self.name_of("rigid", "fracture", "ragdoll", "dummy")
        if kind == "thruster" and carrier:
            thrust = {"position": dice.vector(0.3), "direction": dice.vector(1), "force": dice.between(-100, 300)}
            return self.node(kind, {"on": carrier} | thrust)
        if kind == "tap" and (liquid := self.name_of("liquid")):
            jet = {"position": dice.point(), "direction": dice.vector(1), "radius": dice.between(0.1, 0.3)}
            return self.node(kind, {"liquid": liquid} | jet | dice.some(0.3, on=carrier))
        kind = "gate" if kind in ("thruster", "tap") else kind
        keys = {
            "gate": {},
            "wind": {"velocity": dice.vector(15), "turbulence": dice.between(0, 1)},
            "force": {"push": dice.between(-200, 200), "swirl": dice.between(-50, 50), "falloff": dice.between(0, 2)},
        }
        return self.node(kind, {"position": dice.point()} | keys[kind])

    def name_of(self, *kinds):
        """Returns the name of a body of one of these types, or of one of its bones or pieces; None if there is none."""
        dice, found = self.dice, [node for node in self.nodes if node["type"] in kinds and "a" not in node]
        if not found:
            return None
        node = dice.choice(found)
        if node["type"] == "ragdoll":
            return f"{node['name']}/{dice.choice(BONES)}"
        if node["type"] == "fracture" and self.running and dice.random() < 0.4:
            return f"{node['name']}/{dice.randint(1, 2)}"
        return node["name"]

    def joint(self):
        dice, solids = self.dice, ("rigid", "fracture", "ragdoll")
        kind = dice.choice(JOINT_TYPES)
        if kind == "gear":
            return self.gear()
        a = self.name_of("rope", "cloth") if kind == "pin" else self.name_of(*solids)
        b = self.name_of("path") if kind == "path" else self.name_of(*solids, "dummy") if dice.random() < 0.7 else None
        if not a or a == b or (kind == "path" and not b):
            return None
        near = next(node for node in self.nodes if node["name"] == a.split("/")[0])["position"]
        keys = {"a": a, "b": b, "anchor": [round(x + dice.between(-0.4, 0.4), 3) for x in near]}
        keys |= dice.some(0.2, collide=True, break_force=dice.scale(50, 1e4), damping=dice.scale(0.1, 50))
        if kind != "wheel":
            keys |= dice.some(0.6, axis=dice.vector(1))
        if has_limits := kind in ("hinge", "prismatic", "cylindrical", "wheel"):
            reach = 60 if kind == "hinge" else 0.5
            limits = [-dice.between(0, reach), dice.between(0, reach)]
            keys |= dice.some(0.3, limits=limits, spring_stiffness=dice.scale(1, 1e5))
        if (has_limits or kind in ("distance", "path")) and not self.calm and dice.random() < 0.3:
            keys |= {"motor_speed": dice.between(-5, 5), "motor_force": dice.scale(1, 1e4)}
        if kind == "ball":
            twist = [-dice.between(0, 60), dice.between(0, 60)]
            keys |= dice.some(0.4, swing_limit=dice.between(5, 120), twist_limits=twist)
        if kind == "pulley":
            keys |= {"wheel": dice.point(), "wheel_b": dice.point(), "anchor_b": dice.point()}
            keys |= dice.some(0.5, ratio=dice.scale(0.3, 3), slack=dice.between(0, 1))
        if kind == "pin":
            keys |= dice.some(0.3, radius=dice.between(0, 0.5))
        return self.node(kind, keys)

    def gear(self):
        dice = self.dice
        joints = [node["name"] for node in self.nodes if node["type"] in ("hinge", "prismatic", "wheel")]
        if len(joints) < 2:
            return None
        a, b = dice.sample(joints, 2)
        return self.node("gear", {"a": a, "b": b, "ratio": dice.between(-3, 3)} | dice.some(0.2, break_torque=50))

    def number(self, key, rule, wild):
        dice, is_whole = self.dice, rule["type"] == "integer"
        low, high = rule.get("minimum", -1e9), min(rule.get("maximum", 1e9), HIGHEST.get(key, math.inf))
        sign = dice.choice([-1, 1]) if low < 0 else 1
        if wild:
            number = dice.choice([low, high, 0, *(sign * dice.scale(max(low, 1e-9), high) for _ in range(4))])
        else:
            number = dice.scale(0.004, 0.034) if key == "timestep" else sign * dice.scale(0.05, 20 if is_whole else 4)
        number = min(max(number, low), high)
        return int(number) if is_whole else number

    def value(self, key, rule, wild):
        """Returns a value that the schema allows, or NO_VALUE. A `wild` one goes to the ends of its range."""
        dice, kind = self.dice, rule.get("type")
        if "anyOf" in rule:
            return self.value(key, dice.choice(rule["anyOf"][:1] * 4 + rule["anyOf"]), wild)
        if "enum" in rule:
            return dice.choice(rule["enum"])
        if kind in ("number", "integer"):
            return self.number(key, rule, wild)
        if key == "inertia" and "prefixItems" in rule:
            return [dice.scale(1e-9, 1e9) if wild else dice.scale(0.1, 5)] * 3
        if "prefixItems" in rule:
            values = [self.value(key, item, wild and dice.random() < 0.6) for item in rule["prefixItems"]]
            return sorted(values) if key.endswith("limits") else values
        if key == "rotation":
            return dice.vector(1e9 if wild else 180)
        if key == "shapes":
            return self.shapes()
        if key == "points":
            return [dice.vector(dice.scale(1e-5, 1e5) if wild else 1) for _ in range(5)]
        return {"boolean": dice.random() < 0.5, "null": None}.get(kind, NO_VALUE)

    def key_and_value(self, node, wild):
        """Returns the path of a key of a node, or of its first shape, and a value for it."""
        prefix = []
        if node.get("shapes") and self.dice.random() < 0.3:
            prefix, node = ["shapes", "0"], node["shapes"][0]
        rules = KEY_RULES[node["type"], "a" in node]
        while True:
            key = self.dice.choice([key for key in rules if key not in ("type", "visible", "material")])
            if (value := self.value(key, rules[key], wild)) is not NO_VALUE:
                return [*prefix, key], value

    def edit(self):
        """Returns an event, or None if the scene has nothing for the kind that was drawn."""
        dice, node = self.dice, self.dice.choice(self.nodes)
        wild = self.mode == "wild" and dice.random() < 0.5
        kind = dice.choice([*["set"] * 9, "world", "add", "add", "joint", "rename", "part", *["action"] * 10])
        if kind in ("set", "world"):
            node = node if kind == "set" else {"type": "world", "name": "world"}
            keys, value = self.key_and_value(node, wild)
            return {"set": ".".join([node["name"], *keys]), "to": value} | dice.some(0.1, over=0.2)
        if kind in ("add", "joint"):
            added = self.joint() if kind == "joint" else self.body()
            return added and {"add": copy.deepcopy(added)}
        if kind == "rename":
            old, node["name"] = node["name"], node["name"] + "r"
            return {"set": f"{old}.name", "to": node["name"]}
        if kind == "part":
            name, (keys, value) = self.name_of("ragdoll", "fracture"), self.key_and_value({"type": "rigid"}, wild)
            return name and {"set": ".".join([name, *keys]), "to": value}
        action = dice.choice(self.actions(node["name"], dice.scale(1e-6, 1e9) if wild else 1))
        return None if None in action.values() else action

    def actions(self, name, strength):
        dice, pushed = self.dice, self.name_of("rigid", "fracture", "ragdoll", "rope", "cloth")
        solids, radius = ["rigid", "fracture", "dummy"], min(max(0.3 * strength, 1e-5), 1e6)
        blade = [[dice.between(-1, 1), -20, -20], [dice.between(-1, 1), -20, 20], [0, 30, 0]]
        return [
            {"remove": dice.choice([name, pushed])},
            {"set": f"{name}.enabled", "to": dice.random() < 0.5},
            {"set": f"{self.name_of(*solids)}.type", "to": dice.choice(solids)},
            {dice.choice(["impulse", "force"]): dice.vector(60 * strength), "on": pushed, "at": dice.point()},
            {"explode": dice.point(), "radius": 3, "strength": dice.between(-100, 300) * strength},
            {"grab": pushed, "at": dice.vector(0.2), "to": dice.vector(min(3 * strength, 1e9))},
            {"release": pushed},
            {"fracture": self.name_of("fracture"), "at": dice.point(), "normal": dice.vector(1)},
            {"cut": self.name_of("rope", "cloth"), "blade": blade},
            {"stir": self.name_of("water"), "at": dice.point(), "to": dice.point(), "radius": radius},
        ]
