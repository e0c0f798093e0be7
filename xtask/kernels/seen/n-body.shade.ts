"use typeshade";

class Vector {
  constructor(
    public x: f64,
    public y: f64,
    public z: f64,
  ) {}

  plus(other: Vector): Vector {
    return new Vector(this.x + other.x, this.y + other.y, this.z + other.z);
  }

  minus(other: Vector): Vector {
    return new Vector(this.x - other.x, this.y - other.y, this.z - other.z);
  }

  times(factor: f64): Vector {
    return new Vector(this.x * factor, this.y * factor, this.z * factor);
  }

  dot(other: Vector): f64 {
    return this.x * other.x + this.y * other.y + this.z * other.z;
  }
}

class Body {
  constructor(
    public position: Vector,
    public mass: f64,
  ) {}

  pullAt(point: Vector, softening: f64): Vector {
    const towards = this.position.minus(point);
    const squared = towards.dot(towards) + softening;
    return towards.times(this.mass / (squared * Math.sqrt(squared)));
  }
}

export function accelerate(bodies: Body[], accelerations: Vector[], softening: f64): void {
  for (let i = 0; i < bodies.length; i++) {
    let sum = new Vector(0, 0, 0);
    for (const other of bodies) sum = sum.plus(other.pullAt(bodies[i].position, softening));
    accelerations[i] = sum;
  }
}
