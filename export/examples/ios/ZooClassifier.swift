// A keras-text-zoo .tflite on iOS.
//
// NOT RUN: this was checked against the source of LiteRT's Swift API, but never
// compiled. Test it in your app against the model's golden texts.
//
// Podfile: pod 'TensorFlowLiteSwift', '~> 2.17'
//
//     let path = Bundle.main.path(forResource: "model", ofType: "tflite")!
//     let classifier = try ZooClassifier(modelPath: path)
//     print(classifier.decide(try classifier.scores(["Where is my parcel?"])))

import Foundation
import TensorFlowLite

/// One model. Not thread-safe: make one for each thread.
final class ZooClassifier {
  struct Info: Decodable {
    let labels: [String]
    let multiLabel: Bool
    let thresholds: [Float]?
    let inputs: [String]
    let maxBytes: Int
    let formatVersion: Int
  }

  enum Failure: Error {
    case newerFormat(Int)
    case wrongNumberOfTexts(expected: [String])
  }

  private static let formatVersion = 1

  let info: Info
  // A runner keeps its interpreter alive.
  private let serving: SignatureRunner

  init(modelPath: String) throws {
    let interpreter = try Interpreter(modelPath: modelPath)
    let describing = try interpreter.signatureRunner(with: "zoo_info")
    try describing.invoke(with: [:])
    let decoder = JSONDecoder()
    decoder.keyDecodingStrategy = .convertFromSnakeCase
    let info = try decoder.decode(Info.self, from: describing.output(named: "json").data)
    guard info.formatVersion <= ZooClassifier.formatVersion else {
      throw Failure.newerFormat(info.formatVersion)
    }
    self.info = info
    self.serving = try interpreter.signatureRunner(with: "serving_default")
  }

  /// A probability for each of `info.labels`, from a text for each of `info.inputs`.
  func scores(_ texts: [String]) throws -> [Float] {
    guard texts.count == info.inputs.count else {
      throw Failure.wrongNumberOfTexts(expected: info.inputs)
    }
    var buffers: [String: Data] = [:]
    for (name, text) in zip(info.inputs, texts) {
      let bytes = Data(text.utf8.prefix(info.maxBytes))
      buffers[name] = bytes + Data(count: info.maxBytes - bytes.count)
    }
    try serving.invoke(with: buffers)
    let output = try serving.output(named: "probabilities").data
    var scores = [Float](repeating: 0, count: info.labels.count)
    _ = scores.withUnsafeMutableBufferPointer { output.copyBytes(to: $0) }
    return scores
  }

  /// The best label, or for a multi-label model each that reaches its threshold.
  func decide(_ scores: [Float]) -> [String] {
    if info.multiLabel, let thresholds = info.thresholds {
      return scores.indices.filter { scores[$0] >= thresholds[$0] }.map { info.labels[$0] }
    }
    let best = scores.indices.reduce(0) { scores[$1] > scores[$0] ? $1 : $0 }
    return [info.labels[best]]
  }
}
