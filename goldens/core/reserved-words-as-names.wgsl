struct Sample {
  target_: f32,
  type_: i32,
  filter_: f32,
}

const shared_: f32 = 0.5;

fn step_(from_: f32) -> f32 {
  return from_ + 100.0;
}

fn match_(ref_: Sample, loop_: i32) -> Sample {
  let fn_1 = ref_.target_ * shared_;
  let fn_ = 1.0;
  let _cost_ = 2.0;
  let _hidden_ = 4.0;
  var self_ = ref_.type_;
  self_ += loop_;
  let min_ = min(fn_1, ref_.filter_);
  return Sample(step_(fn_1), self_, min_ + fn_ + _cost_ + _hidden_);
}
