"""Where TORCS 1.3.7 keeps things in memory on a 64-bit machine: only the fields that we use."""

import ctypes
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, TypeVar, get_args, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

StructType = TypeVar("StructType", bound="Struct")


class Struct:
    """A C structure. Each field is `Annotated[type, byte offset, numpy format]`."""

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls, size: int) -> None:
        hints = get_type_hints(cls, include_extras=True)
        fields = {name: get_args(hint) for name, hint in hints.items() if name != "dtype"}
        layout: Any = {
            "names": list(fields),
            "offsets": [offset for _, offset, _ in fields.values()],
            "formats": [form for _, _, form in fields.values()],
            "itemsize": size,
        }
        cls.dtype = np.dtype((np.record, np.dtype(layout)))

    @classmethod
    def at(cls: type[StructType], address: int) -> StructType:
        """The live structure at `address`."""
        memory = (ctypes.c_char * cls.dtype.itemsize).from_address(int(address))
        found: StructType = np.frombuffer(memoryview(memory), cls.dtype)[0]
        return found

    @classmethod
    def compiled_at(cls: type[StructType]) -> Callable[[int], StructType]:
        """`at` for compiled code, where a record is a pointer already."""
        record = numba.from_dtype(cls.dtype)

        def typer(_context: Any, address: Any) -> Any:
            def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
                return builder.inttoptr(arguments[0], context.get_value_type(record))

            return record(numba.int64), generate

        function: Callable[[int], StructType] = intrinsic(typer)
        return function


def compiled_call(result: Any) -> Callable[[int, int], Any]:
    """For compiled code: call the C function at an address with one pointer argument.

    Addresses, unlike ctypes functions, can sit in a record, and do not prevent caching.
    """

    def typer(_context: Any, function: Any, argument: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            kind = ir.FunctionType(context.get_value_type(result), [arguments[1].type])
            return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

        return result(numba.int64, numba.int64), generate

    function: Callable[[int, int], Any] = intrinsic(typer)
    return function


STRAIGHT, LEFT_TURN, RIGHT_TURN = 3, 2, 1
WALL_STYLE = 2  # and above: fences and pit buildings
HUMAN_DRIVER = 1
CAR_NOT_SIMULATED = 0xFE  # being lifted away, or gone; the lowest bit is only a pit stop
CAR_FINISHED = 0x100
RACE_ENDED = 0x04
RACE_COUNTDOWN = 0x10
CONSOLE_DISPLAY = 4
TRACK_PLACE_OFFSET = 544  # of a car's tTrkLocPos
TRACK_INTERFACE_OFFSET = 72  # of the race engine's tTrackItf


class TorcsCar(Struct, size=2672):
    driver_name: Annotated[bytes, 4, "S32"]
    model: Annotated[bytes, 68, "S32"]
    driver_type: Annotated[int, 140, "i4"]
    tank_l: Annotated[float, 196, "f4"]
    steer_lock_rad: Annotated[float, 200, "f4"]
    x_m: Annotated[float, 328, "f4"]
    y_m: Annotated[float, 332, "f4"]
    z_m: Annotated[float, 336, "f4"]
    roll_rad: Annotated[float, 340, "f4"]
    pitch_rad: Annotated[float, 344, "f4"]
    yaw_rad: Annotated[float, 348, "f4"]
    speed_mps: Annotated[float, 352, "f4"]
    lateral_speed_mps: Annotated[float, 356, "f4"]
    vertical_speed_mps: Annotated[float, 360, "f4"]
    speed_x_mps: Annotated[float, 424, "f4"]
    speed_y_mps: Annotated[float, 428, "f4"]
    segment: Annotated[int, 544, "i8"]
    into_segment: Annotated[float, 556, "f4"]  # metres on a straight, radians in a turn
    to_right_edge_m: Annotated[float, 560, "f4"]
    offset_m: Annotated[float, 564, "f4"]
    state: Annotated[int, 576, "i4"]
    lap_valid: Annotated[int, 688, "u1"]
    lap_time_s: Annotated[float, 704, "f8"]
    last_lap_time_s: Annotated[float, 712, "f8"]
    earlier_laps_s: Annotated[float, 720, "f8"]
    laps_begun: Annotated[int, 736, "i4"]
    race_position: Annotated[int, 748, "i4"]
    distance_m: Annotated[float, 788, "f4"]
    parameters: Annotated[int, 848, "i8"]
    robot_name: Annotated[bytes, 860, "S32"]
    front_right_radps: Annotated[float, 920, "f4"]
    front_left_radps: Annotated[float, 1008, "f4"]
    rear_right_radps: Annotated[float, 1096, "f4"]
    rear_left_radps: Annotated[float, 1184, "f4"]
    gear: Annotated[int, 1344, "i4"]
    fuel_l: Annotated[float, 1348, "f4"]
    engine_radps: Annotated[float, 1352, "f4"]
    gear_ratios: Annotated[Any, 1380, "(10,)f4"]  # reverse, neutral, first, ...
    damage: Annotated[int, 1496, "i4"]
    steer: Annotated[float, 1536, "f4"]
    accel: Annotated[float, 1540, "f4"]
    brake: Annotated[float, 1544, "f4"]
    clutch: Annotated[float, 1548, "f4"]
    gear_request: Annotated[int, 1552, "i4"]
    robot: Annotated[int, 2656, "i8"]


class TorcsSegment(Struct, size=264):
    number: Annotated[int, 8, "i4"]
    kind: Annotated[int, 12, "i4"]
    style: Annotated[int, 20, "i4"]
    length_m: Annotated[float, 24, "f4"]
    width_m: Annotated[float, 28, "f4"]
    start_width_m: Annotated[float, 32, "f4"]
    end_width_m: Annotated[float, 36, "f4"]
    radius_m: Annotated[float, 44, "f4"]
    left_height_m: Annotated[float, 80, "f4"]
    right_height_m: Annotated[float, 92, "f4"]
    heading_rad: Annotated[float, 120, "f4"]
    surface: Annotated[int, 200, "i8"]
    following: Annotated[int, 232, "i8"]
    right_side: Annotated[int, 248, "i8"]
    left_side: Annotated[int, 256, "i8"]


class TorcsSurface(Struct, size=40):
    friction: Annotated[float, 16, "f4"]
    roughness_m: Annotated[float, 28, "f4"]


class TorcsTrack(Struct, size=248):
    title: Annotated[int, 0, "i8"]
    category: Annotated[int, 40, "i8"]
    segment_count: Annotated[int, 48, "i4"]
    length_m: Annotated[float, 56, "f4"]
    last_segment: Annotated[int, 144, "i8"]


class Situation(Struct, size=64):
    car_count: Annotated[int, 0, "i4"]
    laps: Annotated[int, 4, "i4"]
    state: Annotated[int, 8, "i4"]
    time_s: Annotated[float, 40, "f8"]


class RaceEngine(Struct, size=400):
    cars: Annotated[int, 0, "i8"]  # in grid order
    situation: Annotated[int, 8, "i8"]
    track: Annotated[int, 16, "i8"]
    race_parameters: Annotated[int, 24, "i8"]
    modules: Annotated[int, 40, "i8"]
    engine_parameters: Annotated[int, 64, "i8"]
    configure_car: Annotated[int, 208, "i8"]
    shut_down_physics: Annotated[int, 232, "i8"]
    file_name: Annotated[int, 256, "i8"]
    race_name: Annotated[int, 264, "i8"]
    robots_last_drove_s: Annotated[float, 296, "f8"]
    time_multiplier: Annotated[float, 304, "f8"]
    display_mode: Annotated[int, 316, "i4"]


class ModuleEntry(Struct, size=40):
    name: Annotated[int, 0, "i8"]
    description: Annotated[int, 8, "i8"]
    initialise: Annotated[int, 16, "i8"]
    index: Annotated[int, 28, "i4"]


MODULE_ENTRIES = 10
MODULE_SIZE = 424


class Robot(Struct, size=56):
    new_track: Annotated[int, 0, "i8"]
    new_race: Annotated[int, 8, "i8"]
    drive: Annotated[int, 24, "i8"]
    index: Annotated[int, 48, "i4"]


class Graphics(Struct, size=56):
    load_track: Annotated[int, 0, "i8"]
    set_view: Annotated[int, 8, "i8"]
    load_cars: Annotated[int, 16, "i8"]
    draw: Annotated[int, 24, "i8"]
    unload_cars: Annotated[int, 32, "i8"]


class OperatingSystem(Struct, size=72):
    load_module: Annotated[int, 0, "i8"]
    unload_modules: Annotated[int, 16, "i8"]
    clock: Annotated[int, 64, "i8"]


CAR_SIZE = TorcsCar.dtype.itemsize
car_at = TorcsCar.compiled_at()
segment_at = TorcsSegment.compiled_at()
situation_at = Situation.compiled_at()
race_engine_at = RaceEngine.compiled_at()
call_for_int = compiled_call(numba.int32)
call_for_float = compiled_call(numba.float32)
