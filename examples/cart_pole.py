"""A controller balances a pole on a cart. Its pushes are kept as a take, which plays again with no controller."""

import math

import ballast

world = ballast.World()
world.add(ballast.Dummy(name="floor", shapes=[ballast.Plane()]))
world.add(ballast.Dummy(name="track", shapes=[ballast.Box(size=(4, 0.09, 0.1))], position=(0, 0.045, 0)))
cart = world.add(
    ballast.Rigid(name="cart", shapes=[ballast.Box(size=(0.5, 0.2, 0.3))], mass=1, position=(0, 0.2, 0), color="teal")
)
stick = ballast.Capsule(radius=0.025, height=1, position=(0, 0.5, 0))
pole = world.add(
    ballast.Rigid(name="pole", shapes=[stick], mass=0.1, position=(0, 0.3, 0), rotation=(0, 0, 15), color="orange")
)
rail = world.add(ballast.PrismaticJoint(name="rail", a=cart, axis=(1, 0, 0)))
hinge = world.add(ballast.HingeJoint(name="hinge", a=pole, b=cart, anchor=(0, 0.3, 0), axis=(0, 0, 1), start=15))
world.camera = ballast.Camera(position=(0, 1.1, 3), target=(0, 0.7, 0))


def balance(world: ballast.World) -> None:
    """Push the cart under the pole, and lean the pole towards the middle of the rail."""
    lean = -40 * math.radians(hinge.angle) - 9 * pole.angular_velocity[2]
    cart.add_force((lean + 3 * rail.travel + 4.5 * cart.velocity[0], 0, 0))


# To watch it live, and to shove the pole with the mouse: ballast.show(world, on_step=balance)
run = ballast.trace(world, 6, "hinge.angle", "rail.travel", on_step=balance)
print(f"The pole leans {run['hinge.angle'][-1]:.2f}°; the cart went {abs(run['rail.travel']).max():.2f} m out.")

ballast.save(ballast.take_of(world), "cart-pole.json")  # Open it with: ballast cart-pole.json
