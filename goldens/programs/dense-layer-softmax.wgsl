const Activation_Identity: i32 = 0;
const Activation_Relu: i32 = 1;
const Activation_Sigmoid: i32 = 2;

fn activate(x: f32, activation: i32) -> f32 {
  switch activation {
    case Activation_Relu: {
      return max(x, 0.0);
    }
    case Activation_Sigmoid: {
      return 1.0 / (1.0 + exp(-x));
    }
    default: {}
  }
  return x;
}

fn logitError(probability: f32, unit: u32, label: u32) -> f32 {
  return select(probability, probability - 1.0, unit == label);
}
