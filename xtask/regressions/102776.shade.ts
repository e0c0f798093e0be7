"use typeshade";
interface Pair { a: i32; b: i32 }
let ticks: i32 = 7;
function gap(p: Pair): i32 { return (p.a - 2 * p.b) % 1009; }
class Base {
static used: i32 = 1;
#hidden: i32 = 3;
cells: array<i32, 4> = [1, 2, 3, 4];
constructor(public n: i32) {}
get level(): i32 {
return [ticks, [this.cells[ticks & 3], Base.used, this.cells[this.cells[ticks & 3] & 3], this.cells[this.cells[this.#hidden & 3] & 3]][this.n & 3], ticks, this.#hidden][ticks & 3];
}
set level(v: i32) {
console.log("seen", gap({ b: ticks, a: (true ? this.#hidden : this.cells[ticks & 3]) }), ticks, ticks);
}
fade = (x: i32): i32 => {
if (true) {
this.#hidden = ticks;
}
return ticks;
};
}
export function main(a: i32, b: i32): array<i32, 4> {
const list11: array<i32, 4> = [ticks, 2, 3, ticks];
const object12 = new Base(ticks);
object12.level ^= object12.fade(ticks);
return [ticks + b + list11[1] + object12.cells[0] + object12.cells[3], Base.used + object12.n + list11[2] + object12.cells[1], a + list11[0] + list11[3] + object12.cells[2], ticks];
}
