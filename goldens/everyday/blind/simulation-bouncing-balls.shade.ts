"use typeshade";

interface Ball {
  x: number;
  y: number;
  vx: number;
  vy: number;
}

const GRAVITY = 9.81;
const RESTITUTION = 0.8;

function update(ball: Ball, dt: number): void {
  ball.vy -= GRAVITY * dt;
  ball.x += ball.vx * dt;
  ball.y += ball.vy * dt;
  if (ball.y < 0) {
    ball.y = -ball.y;
    ball.vy *= -RESTITUTION;
  }
}

export function main(balls: Ball[], dt: number, steps: number): void {
  while (steps--) balls.forEach((ball) => update(ball, dt));
}
