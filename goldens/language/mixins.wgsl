struct Spark {
  x: f32,
  age: f32,
}

struct Rock {
  x: f32,
  age: f32,
  mass: f32,
}

fn Spark_rank(self_: Spark) -> f32 {
  return self_.age + self_.x;
}

fn Rock_new() -> Rock {
  var self_: Rock;
  self_.x = 0.0;
  self_.age = 0.0;
  self_.mass = 2.0;
  return self_;
}

fn Spark_new() -> Spark {
  var self_: Spark;
  self_.x = 0.0;
  self_.age = 0.0;
  return self_;
}

fn Rock_tick(self_: ptr<function, Rock>, d: f32) {
  (*self_).age += d;
}

fn Spark_tick(self_: ptr<function, Spark>, d: f32) {
  (*self_).age += d;
}

fn Rock_rank(self_: Rock) -> f32 {
  return self_.mass * 10.0;
}

fn main(d: f32) -> array<f32, 3> {
  var rock = Rock_new();
  var spark = Spark_new();
  Rock_tick(&rock, d);
  Spark_tick(&spark, d * 2.0);
  spark.x = 100.0;
  return array<f32, 3>(rock.age, Rock_rank(rock), Spark_rank(spark));
}
