"use typeshade";
export function main(a: number, b: number, flag: boolean, xs: number[]): number {
let v2 = 0;
v2 = (-((1 / 2)));
console.log(v2);
return a;
}
