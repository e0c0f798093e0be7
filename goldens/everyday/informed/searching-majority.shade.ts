"use typeshade";
export function main(votes: number[]): { winner: number; share: number } {
  let candidate;
  let lead = 0;
  for (const v of votes) {
    if (!lead) candidate = v;
    lead += v === candidate ? 1 : -1;
  }
  const winner = candidate ?? -1;
  return { winner, share: votes.filter((v) => v === winner).length / votes.length };
}
