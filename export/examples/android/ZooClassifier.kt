// A keras-text-zoo .tflite on Android.
//
// NOT RUN: this was checked against the source of LiteRT's Java API, but never
// compiled. Test it in your app against the model's golden texts.
//
// build.gradle.kts: implementation("com.google.ai.edge.litert:litert:1.4.0")
//
//     ZooClassifier(context.assets.open("model.tflite").use { it.readBytes() }).use {
//         println(it.decide(it.scores("Where is my parcel?")))
//     }

import java.io.Closeable
import java.nio.ByteBuffer
import java.nio.ByteOrder
import java.nio.FloatBuffer
import org.json.JSONArray
import org.json.JSONObject
import org.tensorflow.lite.Interpreter

private const val FORMAT_VERSION = 1

private fun JSONArray.strings(): List<String> = List(length()) { getString(it) }

/** One model. Not thread-safe: make one for each thread. */
class ZooClassifier(model: ByteArray) : Closeable {
    private val interpreter = Interpreter(
        ByteBuffer.allocateDirect(model.size).order(ByteOrder.nativeOrder()).put(model)
    )

    // runSignature refuses a signature with no inputs. This output is a constant, so
    // it can be read without running anything.
    private val info: JSONObject = run {
        val tensor = interpreter.getOutputTensorFromSignature("json", "zoo_info")
        val json = ByteArray(tensor.numBytes())
        tensor.asReadOnlyBuffer().get(json)
        JSONObject(String(json, Charsets.UTF_8))
    }

    init {
        if (info.getInt("format_version") > FORMAT_VERSION) {
            interpreter.close()
            throw IllegalArgumentException("The model's format is newer than this client.")
        }
    }

    val labels: List<String> = info.getJSONArray("labels").strings()
    val inputs: List<String> = info.getJSONArray("inputs").strings()
    val maxBytes: Int = info.getInt("max_bytes")

    /** A probability for each of [labels], from a text for each of [inputs]. */
    fun scores(vararg texts: String): FloatArray {
        require(texts.size == inputs.size) { "This model takes: ${inputs.joinToString()}." }
        // copyOf cuts a long text, and pads a short one with zeros.
        val buffers = texts.map { ByteBuffer.wrap(it.toByteArray(Charsets.UTF_8).copyOf(maxBytes)) }
        val scores = FloatArray(labels.size)
        interpreter.runSignature(
            inputs.zip(buffers).toMap<String, Any>(),
            mapOf<String, Any>("probabilities" to FloatBuffer.wrap(scores)),
            "serving_default",
        )
        return scores
    }

    /** The best label, or for a multi-label model each that reaches its threshold. */
    fun decide(scores: FloatArray): List<String> {
        if (info.getBoolean("multi_label")) {
            val thresholds = info.getJSONArray("thresholds")
            return labels.filterIndexed { i, _ -> scores[i] >= thresholds.getDouble(i).toFloat() }
        }
        return listOf(labels[scores.indices.maxBy { scores[it] }])
    }

    override fun close() = interpreter.close()
}
