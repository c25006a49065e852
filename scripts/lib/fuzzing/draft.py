"""The choices that are made first for a shape, and what its parts add as they are made."""

from random import Random
from typing import Literal

from fuzzing import settings
from fuzzing.schema import Table, random_tables
from fuzzing.sort_keys import for_sorting

#: A table with more rows than this can fill the buffers and filters that smaller ones never reach.
LARGE = 2400

#: What a shape must have. "indexes" stands for nested loops and subplans too.
Focus = Literal["joins", "indexes", "groups", "functions", "sorts", "windows"] | None
_ODDS_OF_SPILLING: dict[Focus, float] = {
    "joins": 0.25,
    "groups": 0.45,
    "sorts": 0.3,
    "windows": 0.25,
}


class Draft:
    def __init__(self, rng: Random, focus: Focus = None) -> None:
        self.rng, self.focus = rng, focus
        #: Whether the shape must have hash joins. Those more often spill and have workers too.
        self.joins_only = joins_only = focus == "joins"
        #: Whether it is made for the order of its rows.
        self.sorts = focus in ("sorts", "windows")
        self.tables: tuple[Table, ...] = ()
        self.settings = [text for text, odds in settings.OCCASIONAL.items() if self.chance(odds)]
        if focus == "functions" and self.chance(0.6):
            self.settings.append(f"timezone = '{rng.choice(settings.CHANGING_ZONES)}'")
        self.size = rng.randint(*rng.choice([(8, 60), (30, 120), (30, 120), (200, 400)]))
        if focus == "groups" and self.chance(0.6):
            self.size = rng.randint(300, LARGE)
        if self.sorts and self.chance(0.45 if focus == "sorts" else 0.2):
            self.size = rng.randint(1000, LARGE)
        self.may_spill = self.chance(_ODDS_OF_SPILLING.get(focus, 0.16))
        self.parallel = self.chance((0.3 if self.may_spill else 0.15) if joins_only else 0.07)
        # Workers would decide the order of peers, and with it most windows' results.
        self.parallel &= focus != "windows"
        self.huge_memory = not self.may_spill and self.chance(0.15)
        self._choose_memory()
        if self.parallel:
            self.settings += settings.PARALLEL
            self.settings += ["parallel_leader_participation = off"] * self.chance(0.4)
        self.cursor = not self.parallel and self.chance(0.3)
        #: Whether the query changes the setting that it reads, and that setting.
        self.turns = (
            not self.parallel
            and self.size <= LARGE
            and self.chance(0.1 if self.may_spill else 0.22)
        )
        reads = self.turns or (self.cursor and self.chance(0.3 if self.may_spill else 0.6))
        self.read = rng.choice(settings.READABLE) if reads else None
        self.noisy = self.size <= 120 and not self.parallel and self.chance(0.12)
        #: False once the plan may leave the order of rows open. Nothing may then depend on it.
        self.ordered = not self.parallel
        self.joins = False

    def _choose_memory(self) -> None:
        if self.may_spill:
            # Workers pool their memory for a shared hash table.
            self.size = self.rng.randint(*(7000, 9500) if self.parallel else (1200, LARGE))
            self.settings += [settings.LEAST_MEMORY, "hash_mem_multiplier = 1"]
            if self.sorts and self.chance(0.4):  # so that some only just spill, or only just fit
                self.settings.append(f"work_mem = '{self.rng.randint(65, 400)}kB'")
            return
        if self.chance(0.2 if self.focus == "sorts" else 0.06):
            self.size = self.rng.randint(*self.rng.choice([(4000, 9000), (16500, 20000)]))
        if self.huge_memory:
            self.settings.append(self.rng.choice(settings.HUGE_MEMORY))
            self.settings += ["hash_mem_multiplier = 1000"] * self.chance(0.2)
        elif self.size > LARGE and self.sorts and self.chance(0.4):
            self.settings.append(f"work_mem = '{self.rng.choice((64, 200, 700, 1500))}kB'")
        elif self.size > LARGE:
            self.settings.append("work_mem = '256MB'")

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def disable(self, *methods: str) -> None:
        self.settings += [f"enable_{name} = off" for name in methods if not self.disabled(name)]
        # With sorts discouraged too the planner may still hash, and a spill leaves the order open.
        if self.disabled("hashagg") and self.disabled("sort"):
            self.settings.remove("enable_sort = off")

    def disabled(self, method: str) -> bool:
        return f"enable_{method} = off" in self.settings

    def new_tables(self, count: int, size: int | None = None) -> tuple[Table, ...]:
        family = self.read.family if self.read else None
        tables = random_tables(self.rng, count, size or self.size, family)
        return for_sorting(self.rng, tables) if self.sorts else tables
